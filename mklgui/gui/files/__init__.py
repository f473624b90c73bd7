"""How data and sessions get into the window, and sessions out of it."""
