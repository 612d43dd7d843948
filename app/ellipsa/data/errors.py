"""The one error that the user, not the program, can mend."""

OUT_OF_MEMORY = "There is not enough memory. Close other programs, or use fewer rows or columns."


class InputError(Exception):
    """A file or a choice cannot be used. The message names the cause and what to do."""
