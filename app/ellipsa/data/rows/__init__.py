"""Whole rows: joined, split into batches, recognised again, and read again as typed."""
