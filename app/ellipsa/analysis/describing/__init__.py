"""A group of rows in the file's own terms: its rule, its traits, its small charts and its plane."""
