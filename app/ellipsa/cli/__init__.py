"""The `ellipsa` command."""
