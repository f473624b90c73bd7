"""The main window has a page for each job."""
