import numpy as np
import pytest

from ellipsa.data.batch import conform, read_batch
from ellipsa.data.dataset import build_dataset
from ellipsa.data.errors import InputError
from ellipsa.data.rows.joining import join

HEADER = "Leaf size,soil,site,class\n"
ROWS = "1.5,clay,A,1\n2.25,sand,A,2\n3.125,peat,A,1\n4.5,clay,A,2\n"


@pytest.fixture
def reference(load):
    return load(HEADER + ROWS * 3)


@pytest.fixture
def batch(write, reference):
    return lambda text: read_batch(write(text), reference)


def test_columns_and_spellings_match_in_any_form(batch, reference):
    found = batch("class;SOIL;leaf_size;extra\n2.0;Sand;2,25;u\n1;CLAY;1,5;v\n1;clay;9,5;v\n")
    np.testing.assert_array_equal(found.X[:2], reference.X[[1, 0]])
    assert found.y.tolist() == [1, 0, 0]
    assert found.repeated.tolist() == [True, True, False]
    assert found.table.column("soil").levels == reference.table.column("soil").levels
    assert not found.missing_columns and "“extra”" in found.notices[0]


@pytest.mark.parametrize("text", [ROWS, ROWS.replace(",1\n", "\n").replace(",2\n", "\n")])
def test_without_a_header_columns_match_by_position(batch, reference, text):
    np.testing.assert_array_equal(batch(text).X, reference.X[:4])


def test_missing_and_emptied_columns(batch):
    found = batch("soil,site\n,A\n?,A\n,A\n")
    assert (found.missing_columns, found.emptied_columns, found.y) == (("Leaf size",), ("soil",), None)
    assert np.isfinite(found.X).all()


def test_changes_are_named_with_their_values(batch):
    found = batch(HEADER + "1.75,chalk,A,1\nbroken,clay,B,3\n2.5,,A,\n")
    said = " ".join(found.notices)
    assert "“soil” has 1 new category: “chalk” in row 2" in said
    assert "“broken” in row 3" in said
    assert "“site” was always “A” in the reference, and now has “B” in row 3" in said
    assert "“soil” has more blanks" in said
    assert found.y.tolist() == [0, -2, -1]


def test_the_reference_settles_an_ambiguous_decimal_mark(load, write):
    reference = load("x\tclass\n1,5\ta\n2,5\tb\n")
    assert read_batch(write("x\tclass\n1,234\ta\n"), reference).table.column("x").values[0] == 1.234


@pytest.mark.parametrize("text", ["x:y\n5:6\n", "x,y\n5,6\n"])
def test_overrides_apply_only_where_they_fit(load, write, text):
    reference = load("x:y\n1.5:2.5\n3.5:4.5\n", separator=":")
    assert read_batch(write(text), reference).table.column("y").values.tolist() == [6]


def test_a_foreign_file_is_refused(batch):
    with pytest.raises(InputError, match="none of the reference's columns"):
        batch("a,b\n1,2\n")


def test_part_of_the_reference_conforms_to_it(reference):
    found = conform(reference.table.take([1, 2], "part"), reference)
    np.testing.assert_array_equal(found.X, reference.X[1:3])
    assert found.name == "part" and found.repeated.all()


def test_adding_a_batch_to_the_reference(batch, reference):
    joined = build_dataset(join([reference.table, batch("soil,Leaf size\nchalk,7.5\nSAND,8\n").table]))
    assert joined.table.column("soil").texts(slice(-3, None)) == ["clay", "chalk", "sand"]
    assert joined.y[-3:].tolist() == [1, -1, -1]
    assert joined.table.row_numbers.tolist() == list(range(2, 16))


@pytest.mark.parametrize(("before", "after"), [("kg", "lb"), ("$", "€")])
def test_another_unit_gets_a_notice(load, write, before, after):
    rows = "x,class\n" + "".join(f"{n}.5 {before},a\n" for n in range(12))
    notices = read_batch(write(rows.replace(before, after)), load(rows)).notices
    assert f"“x” is in {after} here and in {before} in the reference" in " ".join(notices)


def test_blank_tick_boxes_are_a_category_in_batches_too(load, write):
    reference = load("ticked,x,class\n" + "x,1.5,a\n,2.5,b\n,3.5,a\n" * 4)
    found = read_batch(write("ticked,x\n,2.5\nX,1.5\n"), reference)
    np.testing.assert_array_equal(found.X, reference.X[[1, 0]])
    assert found.X[0, 0] != found.X[1, 0]


def test_rows_that_recur_by_chance_are_not_called_repeats(batch, load, write):
    assert "repeat" not in " ".join(batch(HEADER + ROWS + "9.5,clay,A,1\n").notices)
    assert "1 row repeats" in " ".join(read_batch(write("x\n1.5\n9.5\n"), load("x\n1.5\n2.5\n")).notices)
