"""The smooth model of the labels, and what it expects once a group is left out."""
