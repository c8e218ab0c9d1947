"""What every picture shares, on screen or on paper: colours, and matplotlib's settings."""
