"""How well a model does on rows that have no labels yet, with a range."""
