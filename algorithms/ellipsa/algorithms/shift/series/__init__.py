"""A reference whose rows depend on their neighbours, and batches judged against its own stretches."""
