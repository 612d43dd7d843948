"""The map, and the panels beside it."""
