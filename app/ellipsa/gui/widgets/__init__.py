"""Widgets that the panels share, and their look."""
