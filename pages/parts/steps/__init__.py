"""Each method, step by step, on the data in use."""
