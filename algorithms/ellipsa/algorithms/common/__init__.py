"""What several methods share: scaling, distances, hashing, kernels, progress and threads."""
