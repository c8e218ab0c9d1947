"""What every method's page shows."""
