"""What the window holds and does, apart from how it looks: the session, its history and its runs."""
