"""The command line's options."""

import argparse
import re
from collections.abc import Callable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Any

import msgspec

from ellipsa.data.options import ROLES
from ellipsa.data.periods import PERIODS
from ellipsa.data.ranges import Chance, Natural, Positive

COMMANDS = ("inspect", "analyze", "install-desktop")
_EXIT_STATUS = (
    "Exit status: 0 done, 1 a method failed, 2 bad input or an unreadable --batch. "
    "Under --fail-on-shift or --fail-on-drop: 3 a batch fails, 2 a file could not be tested."
)
_SIZE_WORDS = ("slight", "moderate", "large")
type _Size = Annotated[float, msgspec.Meta(ge=0, le=1e9)]
type _Points = Annotated[float, msgspec.Meta(gt=0, le=1e9)]
type _Parts = Annotated[int, msgspec.Meta(ge=1, le=9999)]
type _Pixels = Annotated[int, msgspec.Meta(ge=240, le=100_000)]
type _Resolution = Annotated[int, msgspec.Meta(ge=24, le=100_000)]


def window_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ellipsa",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        description="Opens the window, on a table and its later batches or on a saved project.",
        epilog="commands, each with its own --help:\n"
        "  ellipsa inspect FILE      print how a file is read, as JSON\n"
        "  ellipsa analyze FILE      analyse and export without a display\n"
        "  ellipsa install-desktop   add Ellipsa to the Linux application menu",
    )
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="the reference, then any batches")
    parser.add_argument("--version", action="store_true", help="print the version")
    return parser


def parse_command(words: Sequence[str]) -> argparse.Namespace:
    """A bare --fail-on-shift may stand just before FILE, which argparse would take for its size."""
    spelled_out = [
        f"{word}={_SIZE_WORDS[0]}" if word == "--fail-on-shift" and not _is_size(following) else word
        for word, following in zip_longest(words, words[1:], fillvalue="")
    ]
    return command_parser().parse_args(spelled_out)


def command_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="ellipsa")
    commands = parser.add_subparsers(dest="command", required=True)
    _add_reading(commands.add_parser("inspect", description="Prints how a file is read, as JSON."))
    about = "Finds partitions, clusters, small disjuncts and shifted batches, without a display."
    analyze = commands.add_parser("analyze", description=about, epilog=_EXIT_STATUS)
    for add in (_add_reading, _add_batches, _add_settings, _add_outputs, _add_picture):
        add(analyze)
    about = "Adds Ellipsa to the Linux application menu, and to “Open with” for tables and projects."
    desktop = commands.add_parser("install-desktop", description=about)
    desktop.add_argument("--remove", action="store_true", help="take it out again")
    return parser


def _add_reading(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a table, or a saved .ellipsa project")
    add = parser.add_argument_group("reading (each is guessed unless given)").add_argument
    add("--label", metavar="COLUMN", help="the column of classes, or of a quantity")
    add("--no-label", dest="label", action="store_const", const="", help="analyse the rows as one class")
    add("--prediction", metavar="COLUMN", help='your own model\'s predictions, or "" for none')
    add(
        "--probability",
        nargs="+",
        action="extend",
        metavar="COLUMN",
        help='its probabilities: a column for each class, one for two classes, or "" for none',
    )
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--separator", metavar="MARK", help="one character, or comma, semicolon, tab, bar or spaces")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,")
    add("--encoding", metavar="NAME", help="such as utf-8, utf-16 or cp1252")
    add("--header-row", type=_number(Natural), metavar="N", help="the row of names, or 0 for none")
    add(
        "--role",
        dest="roles",
        type=_role,
        action="append",
        default=[],
        metavar="COLUMN=ROLE",
        help=", ".join(ROLES),
    )


def _add_batches(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("batches").add_argument
    add(
        "--batch",
        dest="batches",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="files or folders",
    )
    add("--split-by", metavar="COLUMN", help="split each --batch, or else FILE itself, on this column")
    add("--split-rows", type=_number(Positive), metavar="N", help="split into runs of N rows")
    add("--split-period", choices=PERIODS, metavar="PERIOD", help=f"split dates by {', '.join(PERIODS)}")
    add(
        "--reference-dates",
        nargs=2,
        metavar=("FIRST", "LAST"),
        help="the days of FILE that are the reference",
    )
    add(
        "--reference-parts",
        type=_number(_Parts),
        default=1,
        metavar="N",
        help="or its first N parts",
    )
    add(
        "--fail-on-shift",
        nargs="?",
        const=_SIZE_WORDS[0],
        type=_size,
        metavar="SIZE",
        help="exit with 3 if a batch has shifted, or by at least: moderate, large, or standard deviations",
    )
    add(
        "--fail-on-drop",
        type=_number(_Points, float),
        metavar="POINTS",
        help="exit with 3 if a batch's accuracy, measured or else estimated, has fallen this far",
    )


def _add_settings(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("settings").add_argument
    add(
        "--impurities",
        type=_number(Natural),
        metavar="N",
        help="foreign rows in an ellipsoid",
    )
    add("--index", metavar="NAME", help="the index that picks the number of clusters, such as XBI")
    add("--clusters", type=_number(Positive), metavar="N", help="clusters in each class")
    add("--alpha", type=_number(Chance, float), metavar="P", help="the accepted chance of a false finding")
    add("--seed", type=_number(Natural), metavar="N", help="of all that is random")
    add("--solver", choices=("fast", "reference"), help="the reference is cvxpy, for checking")
    add(
        "--only", nargs="+", action="extend", default=[], metavar="FINDING", help="top-level keys of the JSON"
    )
    add("--evaluate", action="store_true", help="cross-validate as well")


def _add_outputs(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("outputs").add_argument
    add("--json", type=Path, metavar="PATH|-", help="all results; - prints them in place of the summary")
    add("--png", type=Path, metavar="PATH", help="the map")
    add("--svg", type=Path, metavar="PATH", help="the map, as shapes")
    add(
        "--report",
        type=_ending(".html", ".htm", ".pdf"),
        action="append",
        default=[],
        metavar="PATH.html|PATH.pdf",
    )
    add("--rows", type=Path, metavar="PATH.csv", help="the rows with their results")
    add(
        "--cleaned", type=Path, metavar="PATH.csv", help="the table with a project's edits, and nothing added"
    )
    add("--save", type=_ending(".ellipsa"), metavar="PATH.ellipsa", help="a project that the window opens")
    only = parser.add_mutually_exclusive_group().add_argument
    only("--of-batch", type=_number(Positive), metavar="N", help="the map and --rows are of the Nth batch")
    only(
        "--of-disjunct",
        type=_number(Positive),
        metavar="N",
        help="the map and --rows are of the Nth disjunct",
    )


def _add_picture(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("picture").add_argument
    add("--view", choices=("partitions", "membership"), help="what the map shows")
    add("--plane", choices=("best", "principal", "neighbours"), help="where it is seen from")
    add("--columns", nargs=2, metavar=("ACROSS", "UP"), help="or two columns in their own units")
    add("--colour", metavar="BY", help="class, errors, trust, unusualness or a column")
    add("--all-outlines", action="store_true", default=None, help="every partition, not the largest few")
    add("--size", nargs=2, type=_number(_Pixels), default=(), metavar=("WIDTH", "HEIGHT"), help="at 96 dpi")
    add("--dpi", type=_number(_Resolution), metavar="N", help="192 doubles the pixels each way")
    add("--dark", action="store_true", help="on a dark ground")


def _number(allowed: Any, parse: Callable[[str], float] = int) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        try:
            return msgspec.convert(parse(text), allowed)
        except msgspec.ValidationError as error:
            raise argparse.ArgumentTypeError(f"{text} is out of range. {error}") from None

    return number


def _size(text: str) -> Any:
    if text not in _SIZE_WORDS and not _is_number(text):
        raise argparse.ArgumentTypeError(f"write a number, or one of {', '.join(_SIZE_WORDS)}")
    return text if text in _SIZE_WORDS else _number(_Size, float)(text)


def _is_size(word: str) -> bool:
    return (word in _SIZE_WORDS or _is_number(word)) and not Path(word).is_file()


def _is_number(word: str) -> bool:
    return re.fullmatch(r"-?(\d+\.?\d*|\.\d+)", word) is not None


def _ending(*suffixes: str) -> Callable[[str], Path]:
    def path(text: str) -> Path:
        if Path(text).suffix.lower() not in suffixes:
            raise argparse.ArgumentTypeError(f"{text} must end in {' or '.join(suffixes)}")
        return Path(text)

    return path


def _role(text: str) -> tuple[str, str]:
    column, _, role = text.rpartition("=")
    if role not in ROLES:
        raise argparse.ArgumentTypeError(f"write COLUMN=ROLE, where ROLE is one of {', '.join(ROLES)}")
    return column, role
