"""Each method's own figures and steps."""
