"""The main window itself: it holds the pages, the menus and the status."""
