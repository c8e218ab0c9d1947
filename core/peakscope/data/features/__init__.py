"""From columns to features: what they are, how they are scaled, and which decides."""
