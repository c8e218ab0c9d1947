"""The app: one script a page."""
