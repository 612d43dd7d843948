import numpy as np
import pytest

from ellipsa.algorithms.rules.conditions import Between, NoNumber, OneOf, meeting
from ellipsa.algorithms.rules.weak_spots import find_weak_spots


def table(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    gapped = np.where(rng.random(n_rows) < 0.1, np.nan, rng.normal(size=n_rows))
    return [*rng.normal(size=(3, n_rows)), gapped, rng.integers(-1, 8, n_rows)], rng


def overlap(first, second):
    return 2 * (first & second).sum() / (first.sum() + second.sum())


@pytest.mark.parametrize(
    "planted",
    [
        [Between(0, low=1.5)],
        [Between(1, -0.3, 0.3), OneOf(4, (-1, 2, 5))],
        [NoNumber(3), Between(0, high=0.0)],
        [Between(0, low=0.3), Between(2, high=-0.2), OneOf(4, (0, 1, 3, 7))],
    ],
)
def test_a_planted_rule_is_the_only_finding(planted):
    columns, rng = table(4000)
    inside = meeting(planted, columns)
    (spot,) = find_weak_spots(columns, 1.0 * (rng.random(4000) < np.where(inside, 0.5, 0.1)))
    assert {c.column for c in spot.conditions} == {c.column for c in planted}
    assert overlap(meeting(spot.conditions, columns), inside) > 0.85
    assert spot.p_value < 0.001


def test_two_weak_spots_are_told_apart():
    columns, rng = table(4000)
    first, second = columns[0] > 1.3, columns[4] == 3
    spots = find_weak_spots(columns, 1.0 * (rng.random(4000) < np.where(first | second, 0.5, 0.05)))
    assert sorted([c.column for c in spot.conditions] for spot in spots) == [[0], [4]]


def test_residuals_that_are_larger_in_one_place_are_found():
    columns, rng = table(3000)
    inside = columns[1] > 1.2
    spot = find_weak_spots(columns, np.abs(rng.standard_t(3, 3000)) * np.where(inside, 3, 1))[0]
    assert overlap(meeting(spot.conditions, columns), inside) > 0.9


@pytest.mark.parametrize(
    "draw", [lambda rng: 1.0 * (rng.random(400) < 0.2), lambda rng: rng.pareto(1.2, 400)]
)
def test_even_losses_are_flagged_about_as_often_as_alpha(draw):
    columns, rng = table(400)
    flagged = sum(bool(find_weak_spots(columns, draw(rng), alpha=0.2, seed=seed)) for seed in range(60))
    assert 3 <= flagged <= 21


def test_a_spot_has_from_20_rows_to_a_third_of_the_table():
    place = np.arange(900.0)
    for wrong in (place < 450, place < 12):
        spots = find_weak_spots([place], 1.0 * wrong)
        assert spots
        assert all(20 <= meeting(spot.conditions, [place]).sum() <= 300 for spot in spots)


def test_a_table_too_large_to_search_whole_is_bounded_on_all_rows():
    place = np.arange(12_000.0)
    (spot,) = find_weak_spots([place, *[np.zeros(12_000)] * 400], 1.0 * (place >= 11_000))
    assert spot.conditions == (Between(0, low=11_000),)


@pytest.mark.parametrize("loss", [np.zeros(100), np.ones(100), np.arange(30) % 2 * 1.0])
def test_nothing_is_found_without_room_for_a_difference(loss):
    assert find_weak_spots([np.arange(len(loss)) % 2 * 1.0], loss) == []
