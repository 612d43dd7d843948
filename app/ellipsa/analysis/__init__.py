"""Dataset to findings and scenes, with no Qt."""
