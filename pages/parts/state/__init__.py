"""What each visitor has loaded and chosen, and the work done for them."""
