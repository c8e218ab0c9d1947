"""Navigation and start-up."""
