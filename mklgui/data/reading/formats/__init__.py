"""The kinds of file."""
