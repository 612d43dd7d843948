import json

import numpy as np
import pytest

from ellipsa.cli.arguments import parse_command


@pytest.fixture
def table(write_table):
    """The model is right unless `a` is near 0, and `b` plays no part."""

    def table(name, seed, spread=1.0, b=0.0, without=()):
        rng = np.random.default_rng(seed)
        a = rng.normal(0, spread, 600)
        columns = {
            "a": a,
            "b": rng.normal(b, 1, 600),
            "class": np.where(a + rng.normal(0, 0.3, 600) > 0, "yes", "no"),
            "guess": np.where(a > 0, "yes", "no"),
        }
        return write_table({key: values for key, values in columns.items() if key not in without}, name)

    return table


@pytest.fixture
def gate(run, table):
    def gate(batch, *options):
        reference = table("reference.csv", 0)
        model = ("--label", "class", "--prediction", "guess")
        return run("analyze", reference, *model, "--batch", batch, "--only", "batches", *options)

    return gate


@pytest.mark.parametrize(
    ("words", "size"),
    [
        ("--fail-on-shift t.csv", "slight"),
        ("t.csv --fail-on-shift", "slight"),
        ("t.csv --fail-on-shift --batch b.csv", "slight"),
        ("--fail-on-shift large t.csv", "large"),
        ("t.csv --fail-on-shift 0.5", 0.5),
        ("--fail-on-shift=0 t.csv", 0),
        ("t.csv", None),
    ],
)
def test_the_size_is_optional_wherever_the_option_stands(words, size):
    arguments = parse_command(["analyze", *words.split()])
    assert (arguments.file.name, arguments.fail_on_shift) == ("t.csv", size)


def test_a_harmless_shift_passes_the_gates_that_ask_for_more(gate, table):
    batch = table("new.csv", 1, b=0.55)
    gates = (
        ["--fail-on-shift"],
        ["--fail-on-shift", "0.3"],
        ["--fail-on-shift", "large"],
        ["--fail-on-drop", 5],
    )
    assert [gate(batch, *words)[0] for words in gates] == [3, 3, 0, 0]


@pytest.mark.parametrize("without", [(), ("class",)], ids=["measured", "estimated"])
def test_a_drop_fails_with_or_without_labels(gate, table, without):
    batch = table("new.csv", 1, spread=0.25, without=without)
    status, out, err = gate(batch, "--fail-on-drop", 10, "--json", "-")
    assert status == 3
    assert "new.csv fails --fail-on-drop 10" in err
    assert gate(batch, "--fail-on-drop", json.loads(out)["batches"][0]["drop"] + 0.1)[0] == 0


def test_a_drop_that_cannot_be_judged_does_not_pass(gate, run, table):
    status, _, err = gate(table("new.csv", 1, without=["guess"]), "--fail-on-drop", 5)
    assert status == 2
    assert "cannot judge it" in err
    bare = table("bare.csv", 0, without=["guess", "class"])
    status, _, err = run("analyze", bare, "--batch", bare, "--only", "batches", "--fail-on-drop", 5)
    assert status == 2
    assert "no label" in err
