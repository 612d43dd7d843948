"""A random table, written in a random form, reads back the same."""

import csv
import gzip
import io
import random

import numpy as np
import pytest

from ellipsa.data.dataset import load_dataset

WORDS = ["oak", "Süd", "a, b", "x;y", 'the "best"', "two\nlines", "New York", "NA", "µ|°"]
NAMES = ["height", "größe", "mass (kg)", "cost, net", "x 1", "rate %", "Q3", "place"]


def random_table(rng):
    """Names, and columns that hold either floats with None for missing, or words. The last is the label."""
    n_rows, n_features = rng.choice([12, 40, 330]), rng.randint(2, 6)

    def words(choices):
        return rng.sample(choices * n_rows, n_rows - 2 * len(choices)) + choices * 2

    def numbers():
        spread, gaps = rng.choice([1, 50, 40_000]), rng.choice([0, 0, 0.1])
        return [None if rng.random() < gaps else round(rng.gauss(0, spread), 2) for _ in range(n_rows)]

    features = [numbers() if rng.random() < 0.75 else words(rng.sample(WORDS, 3)) for _ in range(n_features)]
    return [*rng.sample(NAMES, n_features), "class"], [*features, words(["elm", "Ähre", "None"])]


def random_spelling(rng, separator, decimal):
    """How one column's cells are typed."""
    group = rng.choice(["", "", "." if decimal == "," else ",", "\N{NO-BREAK SPACE}", "'"])
    dress = rng.choice(["{}", "{}", "{}", "${}", "{} €", "{}%"])
    negative = rng.choice(["-{}", "-{}", "({})"])
    missing = rng.choice(["?", "NA", "#N/A", "inf"] + [""] * 3 * (separator != " "))

    def spell(cell):
        if not isinstance(cell, float):
            return missing if cell is None else cell
        text = dress.format(f"{abs(cell):_.2f}".replace(".", decimal).replace("_", group))
        return negative.format(text) if cell < 0 else text

    return spell


def random_form(rng, names, columns):
    """The file's bytes, each row's number, and whether it has a header."""
    separator, has_header = rng.choice(",;\t| "), rng.random() < 0.8
    decimal = rng.choice(".,")
    spelled = [list(map(random_spelling(rng, separator, decimal), column)) for column in columns]
    rows = [names] * has_header + [list(row) for row in zip(*spelled, strict=True)]
    if separator != " " and rng.random() < 0.2:
        rows = [[f" {cell} " for cell in row] for row in rows]
    if separator != " " and rng.random() < 0.2:
        rows = [[*row, ""] for row in rows]
    if has_header and rng.random() < 0.2:
        rows = [[""] * (separator != " ") + rows[0], *([str(i), *row] for i, row in enumerate(rows[1:]))]
    records = [(row, place >= has_header) for place, row in enumerate(rows)]
    blank = [""] * len(rows[-1]) if separator != " " and rng.random() < 0.5 else []
    for _ in range(rng.choice([0, 0, 3])):
        records.insert(rng.randint(0, len(records)), (blank, False))
    if has_header and rng.random() < 0.3:
        records[:0] = [(["Survey of 2024", *blank[1:]], False), (blank, False)]
    text = io.StringIO()
    text.write(f"sep={separator}\n" * (rng.random() < 0.1))
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    line_end = rng.choice(["\n", "\r\n", "\r"])
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(
        r for r, _ in records
    )
    data = (
        text.getvalue().replace("\n", line_end).encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    )
    numbers = [number for number, (_, is_data) in enumerate(records, 1) if is_data]
    return gzip.compress(data) if rng.random() < 0.2 else data, numbers, has_header


@pytest.mark.parametrize("seed", range(150))
def test_round_trip(seed, write, request):
    if seed % 3 == 0:
        request.getfixturevalue("small_blocks")
    rng = random.Random(seed)
    names, columns = random_table(rng)
    data, row_numbers, has_header = random_form(rng, names, columns)
    dataset = load_dataset(write(data))
    read = [*dataset.features, dataset.table.column(dataset.label)]
    assert dataset.table.row_numbers.tolist() == row_numbers
    assert [column.name for column in read] == names or not has_header
    for column, written in zip(read, columns, strict=True):
        if isinstance(written[0], str):
            assert column.texts() == written
        else:
            np.testing.assert_array_equal(column.values, np.array(written, float))
