"""The charts of the Explore page."""
