"""What surrounds every page: the frame, the sidebar and the toolbar."""
