"""SEP-C: the ellipsoid partition, the density that it gives, and the classifier."""
