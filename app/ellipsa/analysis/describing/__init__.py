"""A group of rows in the file's own terms: its rule, how it differs, its small charts and its plane."""
