"""What a method's page is handed: its settings, then its clusters, then the means to draw them."""
