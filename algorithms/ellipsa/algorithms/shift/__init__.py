"""Whether a batch still looks like the reference, and how it differs."""
