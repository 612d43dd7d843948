"""A kind of finding."""
