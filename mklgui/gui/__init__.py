"""The window. `app` starts it, and `shell` puts its parts together."""
