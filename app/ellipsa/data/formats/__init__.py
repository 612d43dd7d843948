"""The formats of file that can be read."""
