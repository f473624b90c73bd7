"""Delay embedding, and the measures that tell what kind of series one has."""

from mklgui.dynamics.embedding import Embedding

__all__ = ["Embedding"]
