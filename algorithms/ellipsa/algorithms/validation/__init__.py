"""Judging classifiers on held-out rows."""
