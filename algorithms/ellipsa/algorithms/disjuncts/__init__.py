"""Small disjuncts: compact groups of one class that lie away from the rest of it."""
