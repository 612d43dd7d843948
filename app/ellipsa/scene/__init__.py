"""From an analysis to a picture, without Qt."""
