import numpy as np
import pytest

from ellipsa.data.batch import read_batch
from ellipsa.data.labels.target import fit_ranges
from ellipsa.data.summary import describe

RNG = np.random.default_rng(0)
X = RNG.normal(size=600).round(2)
PRICE = (200 + 50 * X).round(2) + 0.25


def test_bounds_are_round_and_whole_numbers_are_named_inclusively():
    assert fit_ranges(np.arange(0.5, 400)).names == ("under 100", "100 to 200", "200 to 300", "300 or more")
    assert fit_ranges(np.arange(400.0)).names == ("under 100", "100 to 199", "200 to 299", "300 or more")


@pytest.mark.parametrize("scale", [1e-200, 1e-3, 1, -7, 1e12, 1e290])
@pytest.mark.parametrize("zeros", [0, 0.3, 0.95])
def test_no_range_is_empty_or_shares_a_name(scale, zeros):
    rng = np.random.default_rng(1)
    values = scale * rng.lognormal(size=500) * (rng.random(500) >= zeros)
    ranges = fit_ranges(values)
    sizes = np.bincount(ranges.codes(values))
    assert len(set(ranges.names)) == len(sizes) >= 2 and sizes.all()
    assert zeros or (len(sizes) == 4 and sizes.min() > 60)


def test_a_quantity_keeps_its_numbers_in_the_reference_and_in_a_batch(load_columns, write):
    dataset = load_columns({"x": X, "price": ["", *PRICE[1:]], "predicted_price": PRICE + 5})
    assert (dataset.label, dataset.y[0], dataset.X.shape[1]) == ("price", -1, 1)
    np.testing.assert_allclose(dataset.target[1:], PRICE[1:])
    np.testing.assert_allclose(dataset.predicted_target, PRICE + 5)
    assert np.all(np.diff(dataset.y[1:][np.argsort(PRICE[1:])]) >= 0)
    assert sum(describe(dataset)["classes"].values()) == 599
    batch = read_batch(write("x,price,predicted_price\n1,1,5000\n2,5000,\n"), dataset)
    assert (batch.y.tolist(), batch.target.tolist(), batch.predicted.tolist()) == ([0, 3], [1, 5000], [3, -1])


@pytest.mark.parametrize(
    ("cells", "is_quantity"),
    [
        ((25 + 5 * X).round(), True),
        (np.argsort(np.argsort(X)) // 20, True),
        (RNG.binomial(200, 0.3, 600), True),
        (RNG.integers(26, size=600), False),
        (RNG.integers(5, size=600), False),
    ],
)
def test_whole_numbers_are_a_quantity_if_their_order_means_something(load_columns, cells, is_quantity):
    assert (load_columns({"x": X, "target": cells}).target is not None) == is_quantity


def test_a_missing_code_in_a_quantity_is_a_row_without_a_label(load_columns, write):
    dataset = load_columns({"x": X, "price": [-999, *PRICE[1:]]})
    assert dataset.y[0] == -1 and read_batch(write("x,price\n1,-999\n2,1\n"), dataset).y.tolist() == [-1, 0]


def test_the_labels_role_overrides_that_guess(load_columns):
    columns = {"x": X, "many": (25 + 5 * X).round(), "few": RNG.integers(8, size=600)}
    assert len(load_columns(columns, label="many", roles={"many": "category"}).classes) > 20
    assert load_columns(columns, label="few", roles={"few": "number"}).target is not None
