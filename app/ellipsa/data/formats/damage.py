"""A library's failure on a file, as a message for the user."""

from collections.abc import Iterator
from contextlib import contextmanager

from ellipsa.data.errors import InputError
from ellipsa.wording import excerpt


@contextmanager
def damage_reported(name: str, what: str) -> Iterator[None]:
    """For a block that only calls the library. Its errors have no common class, and it may also panic."""
    try:
        yield
    except InputError, MemoryError:
        raise
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise damaged(name, what, error) from None


def damaged(name: str, what: str, error: BaseException) -> InputError:
    return InputError(
        f"{name} is a damaged or incomplete {what} ({excerpt(str(error))}). Save it again, or get a new copy."
    )


def encrypted(name: str) -> InputError:
    return InputError(f"{name} is encrypted. Save a copy without the password, and open that.")
