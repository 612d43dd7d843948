"""A model of the reference's rows, which says how ordinary any other row is."""
