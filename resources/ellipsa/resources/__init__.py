"""Samples, icons and the report template."""
