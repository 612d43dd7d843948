"""The number of rows that a Parquet file declares, which the library does not tell before reading them."""

import io
from pathlib import Path
from typing import BinaryIO

# The footer is a structure in Thrift's compact encoding. These are its types, and the field wanted.
_BYTE, _INTEGERS, _DOUBLE, _BINARY, _LISTS, _STRUCTURE = 3, (4, 5, 6), 7, 8, (9, 10), 12
_NUM_ROWS = 3
_TAIL = 8


def declared_rows(path: Path) -> int:
    """Raises `ValueError` or `OSError` for a footer that is damaged."""
    with path.open("rb") as file:
        file.seek(-_TAIL, io.SEEK_END)
        length = int.from_bytes(file.read(4), "little")
        if file.read() != b"PAR1":
            raise ValueError("its end is missing")
        file.seek(-_TAIL - length, io.SEEK_END)
        field = 0
        while header := _byte(file):
            field = field + (header >> 4) if header >> 4 else _varint(file) >> 1
            if field == _NUM_ROWS:
                return _varint(file) >> 1
            _skip(file, header & 15)
    raise ValueError("it does not say how many rows it has")


def _skip(file: BinaryIO, kind: int) -> None:
    if kind in _INTEGERS:
        _varint(file)
    elif kind in (_BYTE, _DOUBLE, _BINARY):
        file.seek({_BYTE: 1, _DOUBLE: 8}.get(kind) or _varint(file), io.SEEK_CUR)
    elif kind in _LISTS:
        header = _byte(file)
        for _ in range(header >> 4 if header >> 4 < 15 else _varint(file)):
            if header & 15 in (*_INTEGERS, _BINARY, *_LISTS, _STRUCTURE):
                _skip(file, header & 15)
            else:
                file.seek(7 * (header & 15 == _DOUBLE), io.SEEK_CUR)
                _byte(file)
    elif kind == _STRUCTURE:
        while header := _byte(file):
            if not header >> 4:
                _varint(file)
            _skip(file, header & 15)


def _varint(file: BinaryIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = _byte(file)
        number |= (byte & 127) << shift
        if byte < 128:
            break
    return number


def _byte(file: BinaryIO) -> int:
    if not (byte := file.read(1)):
        raise ValueError("its footer is cut short")
    return byte[0]
