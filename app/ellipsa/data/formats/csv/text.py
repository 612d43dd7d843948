"""A file on disk to blocks of text."""

import codecs
import gzip
import io
import math
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import charset_normalizer

from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.data import limits
from ellipsa.data.errors import InputError
from ellipsa.data.formats import OFFICE_START, ZIP_START
from ellipsa.data.options import ENCODINGS
from ellipsa.wording import excerpt, listing, quoted

BLOCK_BYTES = 2**22
LONGEST_EXTENSION = 100_000
GZIP_START = b"\x1f\x8b"

_DOS_END = re.compile(rb"(?<!\x1a)\x1a+\n")
_WORD_BEYOND_ASCII = re.compile(r"[A-Za-z]{0,20}[^\0-\x7f][A-Za-z\x80-\U0010ffff]{0,20}")

SET_ENCODING = (
    "Set the encoding that it was saved in, such as cp1250, cp1251 or shift_jis, in the Data panel or with "
    "--encoding, or save it as UTF-8."
)
SAVE_AS_CSV = "Save the table as CSV and open that file."
UNPACK = "Unpack it and open the CSV file inside. A .csv.gz file can be opened as it is."
OTHER_FORMATS = {
    (ZIP_START, OFFICE_START, b"PAR1\x15"): (
        "a workbook, a Parquet file or a zip archive, which cannot be read through gzip or a pipe. "
        "Open the file itself."
    ),
    (
        b"PK\x05\x06",
        b"BZh9",
        b"\xfd7zXZ",
        b"7z\xbc\xaf",
        b"Rar!\x1a",
        b"\x28\xb5\x2f\xfd",
        GZIP_START,
    ): f"an archive. {UNPACK}",
    (b"ARROW1\0",): "an Arrow file. Save the table as Parquet or CSV and open that file.",
    (b"SQLite format 3",): f"a database. {SAVE_AS_CSV}",
    (b"%PDF-",): f"a PDF document. {SAVE_AS_CSV}",
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF89a"): "a picture, not a table. Open a CSV file.",
    (b'{"', b"[{", b"{\n", b"[\n", b"{\r", b"[\r", b"[["): f"JSON. {SAVE_AS_CSV}",
    (b"<?xml", b"<!DOCTYPE", b"<!doctype", b"<html", b"<table"): f"a web page or XML. {SAVE_AS_CSV}",
}


class TextBlocks:
    """Iterates once over a file's text as UTF-8, in blocks of whole lines that end with a line feed."""

    def __init__(self, path: Path, encoding: str | None = None, progress: Progress = silent) -> None:
        self.path = path
        self.encoding = encoding
        """None for as long as the file has been ASCII, which is the same in every encoding."""
        self.size = 0
        """Bytes on disk, known once reading has begun."""
        self.notices: list[str] = []
        """Says which encoding was assumed, once reading has shown that the file is not Unicode."""
        self._progress, self._share = progress, 0.0

    def report(self) -> None:
        """Reports the share read so far. Slow work on a block calls this too, so that it can be cancelled."""
        self._progress(self._share)

    def __iter__(self) -> Iterator[bytes]:
        unfinished = b""
        for block in self._utf8():
            if b"\0" in block:
                raise InputError(
                    f"{self.path.name} has NUL bytes, so it is a binary file, damaged, or UTF-16 without a "
                    f"byte order mark. {SAVE_AS_CSV} If it is UTF-16, set the encoding to utf-16-le."
                )
            lines, unfinished = _whole_lines(unfinished, block)
            if len(unfinished) > limits.MAX_LINE:
                raise InputError(
                    f"{self.path.name} has a line of more than {limits.MAX_LINE:,} bytes, which is the "
                    "limit. Check that it is a table with one row on each line."
                )
            if lines:
                yield lines
        if unfinished:
            yield _whole_lines(unfinished, b"\n")[0]

    def _utf8(self) -> Iterator[bytes]:
        decoder = None
        try:
            for block in self._bytes():
                if self.encoding is None and not block.isascii():
                    self.encoding = self._encoding_of(block)
                if self.encoding and not decoder:
                    b"a".decode(self.encoding, "ignore")  # Raises for a name that is no text encoding.
                    decoder = codecs.getincrementaldecoder(self.encoding)()
                yield decoder.decode(block, final=not block).encode() if decoder else block
        except LookupError:
            raise InputError(
                f"{quoted(self.encoding or '')} is not a known encoding. Use one such as utf-8 or cp1252."
            ) from None
        except UnicodeError:
            raise InputError(
                f"{self.path.name} is not all {ENCODINGS.get(self.encoding or '', self.encoding)} text. "
                f"{SET_ENCODING}"
            ) from None

    def _encoding_of(self, block: bytes) -> str:
        # The library's scoring for prose takes UTF-8 tables with a few signs such as € for Windows-1252.
        # With a sample of one byte it has nothing to score, and takes the first encoding that fits all bytes.
        best = charset_normalizer.from_bytes(
            block,
            steps=1,
            chunk_size=1,
            threshold=math.inf,
            cp_isolation=list(ENCODINGS),
            preemptive_behaviour=False,
        ).best()
        if best is None:
            raise InputError(
                f"{self.path.name} is a binary file, or text in an encoding other than "
                f"{listing(list(ENCODINGS.values()))}. {SET_ENCODING}"
            )
        if not best.encoding.startswith("utf") and (word := _WORD_BEYOND_ASCII.search(str(best))):
            self.notices.append(
                f"The file is not Unicode, so {ENCODINGS[best.encoding]} was assumed, which gives "
                f"{excerpt(word[0])}. Is that wrong? {SET_ENCODING}"
            )
        return best.encoding

    def _bytes(self) -> Iterator[bytes]:
        """The unpacked content, and then an empty block."""
        name = self.path.name
        if self.path.is_dir():
            raise InputError(f"{name} is a folder. Open one of the files in it.")
        try:
            with self.path.open("rb") as file:
                self.size, total = self.path.stat().st_size, 0
                stream = gzip.GzipFile(fileobj=file) if file.peek().startswith(GZIP_START) else file
                while block := _whole_characters(stream):
                    if not total:
                        _refuse_other_formats(name, block)
                    total += len(block)
                    if total > limits.MAX_BYTES:
                        raise limits.exceeded(name, limits.MAX_BYTES, "bytes")
                    self._share = min(1.0, file.tell() / self.size) if self.size else 0.0
                    self.report()
                    yield block
                yield b""
        except FileNotFoundError:
            raise InputError(f"There is no file {self.path}. Check the name and the folder.") from None
        except gzip.BadGzipFile, EOFError, zlib.error:
            raise InputError(f"{name} is a damaged or incomplete gzip file. Get a new copy of it.") from None
        except OSError as error:
            raise InputError(
                f"{name} cannot be opened: {error.strerror}. Check that you may read it and that no other "
                "program has locked it."
            ) from None


def _whole_lines(unfinished: bytes, block: bytes) -> tuple[bytes, bytes]:
    """The finished lines, with line feeds for ends, and the rest. A last CR may be half of a CRLF.

    The Ctrl-Z with which DOS programs close a file is dropped.
    """
    end = block.rfind(b"\n") + 1
    end = block.rfind(b"\r", end, -1) + 1 or end
    if not end:
        return b"", unfinished + block
    lines = unfinished + memoryview(block)[:end]  # One copy, not two.
    if b"\r" in lines:
        lines = lines.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return _DOS_END.sub(b"\n", lines) if b"\x1a" in lines else lines, block[end:]


def _whole_characters(stream: io.BufferedIOBase) -> bytes:
    """The next block, lengthened so that it does not stop within a character of UTF-8 or UTF-16."""
    parts = [stream.read(BLOCK_BYTES)]
    while not parts[-1][-2:].isascii() and len(parts) < LONGEST_EXTENSION:
        parts.append(stream.read(2))
    return b"".join(parts)


def _refuse_other_formats(name: str, start: bytes) -> None:
    for signatures, description in OTHER_FORMATS.items():
        if start.startswith(signatures):
            raise InputError(f"{name} is {description}")
