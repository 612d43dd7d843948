"""Text that holds the user's names, made safe to show. The names themselves stay as typed."""

import re

_LEFT_TO_RIGHT = "\u200e"
_DIRECTION_MARKS = re.compile(r"[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_UNDECODED = re.compile(r"[\ud800-\udfff]")
_LETTER = r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
_RIGHT_TO_LEFT_WORDS = re.compile(rf"{_LETTER}(?:[ _'\"\-\u200c\u200d]*{_LETTER})*")


def encodable(text: str) -> str:
    """Python keeps the bytes of a file name that is not UTF-8 as surrogates, which no encoding takes."""
    return _UNDECODED.sub("\ufffd", text)


def legible(text: str) -> str:
    """Without what XML forbids or a terminal obeys, and with no name able to reorder the words round it."""
    text = _CONTROLS.sub("\ufffd", _DIRECTION_MARKS.sub("", encodable(text).replace("\r\n", "\n")))
    # Unfenced, Hebrew or Arabic takes the numbers and brackets beside it along, or turns the whole line.
    return _RIGHT_TO_LEFT_WORDS.sub(rf"{_LEFT_TO_RIGHT}\g<0>{_LEFT_TO_RIGHT}", text)
