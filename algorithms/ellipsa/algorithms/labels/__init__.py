"""Rows whose label is probably wrong."""
