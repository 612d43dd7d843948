"""The one entry that scripts and the command line share."""
