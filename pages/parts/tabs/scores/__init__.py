"""The scores and the verdict under the pictures."""
