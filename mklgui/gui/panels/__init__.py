"""The steps down the left of the window. Each panel shows and edits one part of the experiment."""
