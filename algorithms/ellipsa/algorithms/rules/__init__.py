"""Rules of up to three conditions: one search, which describes a group of rows or finds weak spots."""
