"""What differs in a shifted batch: which columns, how, and by how much."""
