import gzip
import hashlib

import numpy as np
import pytest

from ellipsa.data.batch import read_batch
from ellipsa.data.dataset import load_dataset
from ellipsa.data.errors import InputError
from ellipsa.data.formats.csv import text as source
from ellipsa.data.formats.files import read_table
from ellipsa.data.rows import typed as module
from ellipsa.data.rows.joining import join
from ellipsa.data.rows.splitting import split_table
from ellipsa.data.rows.typed import typed_rows

HEADER = ["id", "größe", "sku", "class"]
ROWS = [[f"{row:03}", f"{row}.50", f"1{row % 7}E2", "ab"[row % 2]] for row in range(40)]


def text(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def hashes(*paths):
    return {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}


def typed(table, *paths, rows=None):
    found = typed_rows(table, hashes(*paths), rows)
    pairs = [pair for positions, cells in found.blocks for pair in zip(positions, cells, strict=True)]
    return found.header, [position for position, _ in pairs], [cells for _, cells in pairs]


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "CELLS_AT_ONCE", 30)
    (tmp_path / "table.csv").write_text(text([HEADER, *ROWS]), "utf-8")
    return tmp_path / "table.csv"


FORMS = {
    "gzip": gzip.compress(text([HEADER, *ROWS]).encode()),
    "utf-16 tabs": text([HEADER, *ROWS], "\t", "\r\n").encode("utf-16"),
    "windows semicolons": ("sep=;\n" + text([HEADER, *ROWS], ";")).encode("cp1252"),
    "spaces": text([HEADER, *ROWS], "   ").encode(),
    "quotes": text([f'"{cell}"' for cell in row] for row in [HEADER, *ROWS]).encode("utf-8-sig"),
    "trailing separators": text([HEADER, *ROWS], ",", ",\n").encode(),
    "title, gaps and notes": text(
        [['"Stock\nlist"'], [], HEADER, *ROWS[:9], [], ["# checked"], HEADER, *ROWS[9:], [], ["Source: us"]]
    ).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_file_gives_the_same_cells(path, form):
    path.write_bytes(FORMS[form])
    assert typed(read_table(path), path) == (HEADER, list(range(40)), ROWS)


def test_rows_stay_in_line_across_blocks_and_cells_of_several_lines(path, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", 50_000)
    rows = [[str(row), "a\nb" if row % 9_001 == 0 else "n" * 30, "0.50"] for row in range(1, 20_000)]
    path.write_text(text([["id", "note", "x"], *([a, f'"{b}"', c] for a, b, c in rows)]))
    chosen = np.array([19_998, 0, 9_000, 9_001, 18_002])
    assert typed(read_table(path), path, rows=chosen)[2] == [rows[row] for row in sorted(chosen)]


def test_blank_and_repeated_names_stay_and_short_rows_are_padded(path):
    path.write_text(text([["", "a ", "a ", "b"], *ROWS[:20], ROWS[20][:3], *ROWS[21:]]))
    header, _, cells = typed(read_table(path), path)
    assert (header, cells[20]) == (["", "a ", "a ", "b"], [*ROWS[20][:3], ""])


def test_joined_parts_come_in_the_files_order_with_their_positions(path):
    parts = split_table(read_table(path), "class")
    assert typed(parts[1], path)[2] == ROWS[1::2]
    _, positions, cells = typed(join(parts), path)
    assert (positions[:4], cells) == ([0, 20, 1, 21], ROWS)


def test_a_batch_keeps_its_own_columns_and_lines_up_once_joined(path):
    later = path.with_name("later.csv")
    rows = [["b", "07.0", "+1"], ["a", "8.10", "N/A"]]
    later.write_text(text([["Class", "Größe", "extra"], *rows], ";"), "utf-8")
    dataset = load_dataset(path)
    batch = read_batch(later, dataset).table
    assert typed(batch, later) == (["Class", "Größe", "extra"], [0, 1], rows)
    assert typed(join([dataset.table, batch]), path, later, rows=np.array([41, 3])) == (
        [*HEADER, "extra"],
        [3, 41],
        [[*ROWS[3], ""], ["", "8.10", "", "a", "N/A"]],
    )


@pytest.mark.parametrize("content", [text([HEADER, *ROWS[::-1]]), text([HEADER, *ROWS[:5]]), None])
def test_a_file_that_changes_or_goes_in_mid_export_is_refused(path, content):
    blocks = typed_rows(read_table(path), hashes(path)).blocks
    path.write_text(content, "utf-8") if content else path.unlink()
    with pytest.raises(InputError, match="has changed" if content else "cannot be read again"):
        list(blocks)
