"""Results to files: pictures, reports, JSON and rows."""
