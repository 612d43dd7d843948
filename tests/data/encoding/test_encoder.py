import numpy as np
import pytest

from ellipsa.data.encoding.encoder import fit_encoder
from ellipsa.data.table import Column


def numbers(values, name="x"):
    return Column(name, "number", np.array(values, float))


def categories(codes, n_levels):
    return Column("c", "text", np.array(codes, np.int32), tuple(f"v{code}" for code in range(n_levels)))


def encode(*features):
    return fit_encoder(features).encode(features)


@pytest.fixture
def normal():
    return np.random.default_rng(0).normal(size=1_000)


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1e9, 10), (0, 1e300), (0, 1e-300)])
def test_ordinary_values_are_standardised(normal, offset, unit):
    column = numbers(offset + unit * normal)
    encoder = fit_encoder([column])
    index, centre, scale = encoder.affine("x")
    X = encoder.encode([column])
    np.testing.assert_allclose(X[:, 0], (normal - normal.mean()) / normal.std(), atol=1e-6)
    np.testing.assert_allclose(X[:, index], (column.values - centre) / scale, atol=1e-6)


@pytest.mark.parametrize("n_rows", [15, 1_000])
def test_a_wild_value_stands_out_without_squeezing_the_rest(normal, n_rows):
    X = encode(numbers([*normal[:n_rows], 1e308]))[:, 0]
    assert X[:-1].std() == pytest.approx(1)
    assert 6 < X[-1] < 25


def test_heavy_tails_keep_their_order(normal):
    X = encode(numbers(np.sort(np.sinh(4 * normal))))[:, 0]
    assert np.all(np.diff(X) > 0) and np.abs(X).max() < 25


def test_a_sparse_column_does_not_dominate():
    X = encode(numbers([0] * 99_999 + [7]))
    assert np.ptp(X) == pytest.approx(4)


def test_constant_and_empty_columns_are_finite():
    X = encode(numbers([3, 3]), numbers([np.nan] * 2), categories([0, 0], 1), categories([-1, -1], 0))
    assert X.flags.c_contiguous and not X.any()


def test_a_gap_is_filled_from_a_related_column(normal):
    gapped = np.where(np.arange(1_000) % 20 == 0, np.nan, 2 * normal)
    X = encode(numbers(normal), numbers(gapped))
    assert np.abs(X[::20, 0] - X[::20, 1]).max() < 0.4


@pytest.mark.parametrize("n_levels", [2, 5])
def test_any_two_categories_are_equally_far_apart(n_levels):
    X = encode(categories([0] * 500 + [*range(n_levels)], n_levels))[-n_levels:]
    np.testing.assert_allclose(np.linalg.norm(X[1:] - X[0], axis=1), np.sqrt(2))


def test_rare_categories_are_pooled_with_a_notice():
    encoder = fit_encoder([categories([*range(300)] + [299] * 50, 300)])
    assert len(encoder.names) == 24 and "c = v299" in encoder.names
    assert "277 rarest" in encoder.notices[0]


def test_names_sources_and_weights():
    encoder = fit_encoder([numbers([1, 2, 3]), categories([0, 1, 2], 3)])
    assert encoder.names == ("x", "c = v0", "c = v1", "c = v2")
    assert encoder.sources == ("x", "c", "c", "c")
    assert encoder.column_weights(np.array([-1.0, 3, 0, -4])) == {"x": -1, "c": 5}
    assert encoder.affine("c") is None


def test_a_wide_table_keeps_its_structure(normal):
    noise = np.random.default_rng(1).normal(size=(300, 1_000))
    features = [numbers(row + 3 * normal * (place < 30), f"x{place}") for place, row in enumerate(noise)]
    encoder = fit_encoder(features)
    X = encoder.encode(features)
    leading = np.linalg.svd(X, full_matrices=False).Vh[0]
    weights = np.abs(list(encoder.column_weights(leading).values()))
    assert X.shape == (1_000, 40) and "reduced to 40" in encoder.notices[0]
    assert abs(np.corrcoef(X @ leading, normal)[0, 1]) > 0.99
    assert X.std(axis=0).max() < 1.2 * X.std(axis=0).min()
    assert weights[:30].min() > weights[30:].max()


def wide(shift, seed=2, copies=1):
    """Noise of 600 rows by 300 columns, with `shift` between the two classes."""
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=600 // copies)
    cells = np.tile(rng.normal(size=(len(y), 300)) + np.outer(y, shift), (copies, 1))
    return [numbers(column, f"x{place}") for place, column in enumerate(cells.T)], np.tile(y, copies)


def gap(values, y):
    return abs(values[y == 1].mean() - values[y == 0].mean()) / values.std()


def test_a_wide_table_keeps_its_one_telling_column():
    features, y = wide(np.eye(300)[7])
    encoder = fit_encoder(features, y)
    assert encoder.names[:2] == ("x7", "blend 1") and "“x7”" in encoder.notices[0]
    np.testing.assert_allclose(encoder.encode_training(features)[:, :1], encode(features[7]))


def test_a_thin_signal_is_as_strong_in_the_training_rows_as_in_new_ones():
    (features, y), (later, later_y) = wide(np.full(300, 0.09)), wide(np.full(300, 0.09), seed=3)
    encoder = fit_encoder(features, y)
    X = encoder.encode_training(features)
    leading = np.linalg.svd(X, full_matrices=False).Vh[0]
    fresh = gap(encoder.encode(later) @ leading, later_y)
    assert gap(X @ leading, y) == pytest.approx(fresh, abs=0.2)
    assert gap(encoder.encode(features) @ leading, y) > fresh + 0.3 > 1


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("seed", range(3))
def test_no_separation_is_invented_on_noise(seed, copies):
    features, y = wide(np.zeros(300), seed, copies)
    X = fit_encoder(features, y).encode_training(features)
    assert max(gap(values, y) for values in X.T) < 0.33 * copies**0.5
