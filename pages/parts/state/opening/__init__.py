"""How data gets into a workspace, or waits for a choice, or is read anew."""
