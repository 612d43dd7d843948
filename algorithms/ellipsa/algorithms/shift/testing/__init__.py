"""The two-sample test: scores of rows, and one p-value for them all."""
