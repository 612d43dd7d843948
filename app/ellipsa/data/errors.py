"""The one error that the user, not the program, can mend."""


class InputError(Exception):
    """A file or a choice cannot be used. The message names the cause and what to do."""
