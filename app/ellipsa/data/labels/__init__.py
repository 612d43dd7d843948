"""The label: which column it is, its classes or ranges, and what the user's own model says of it."""
