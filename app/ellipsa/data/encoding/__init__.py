"""Columns to comparable coordinates."""
