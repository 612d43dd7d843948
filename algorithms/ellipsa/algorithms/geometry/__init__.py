"""Ellipsoids, and the two convex programs of SEP-C."""
