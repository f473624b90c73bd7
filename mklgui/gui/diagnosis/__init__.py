"""The Diagnose view."""

from mklgui.gui.diagnosis.dialog import DiagnosisDialog

__all__ = ["DiagnosisDialog"]
