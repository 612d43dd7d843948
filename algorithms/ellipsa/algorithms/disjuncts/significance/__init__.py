"""The tests of embedded and isolated groups."""
