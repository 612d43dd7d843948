"""File to table, column roles and encoded dataset."""
