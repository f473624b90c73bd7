"""Errors to tell, and questions to ask."""
