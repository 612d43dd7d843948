"""OCClustE: one-class ensembles over fuzzy competence areas."""
