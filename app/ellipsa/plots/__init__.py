"""Scenes and findings to pixels."""
