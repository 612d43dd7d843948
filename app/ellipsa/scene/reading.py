"""What the map shows, in a sentence that is counted on the rows drawn."""

from collections.abc import Iterator

import numpy as np

from ellipsa import wording
from ellipsa.algorithms.common.arrays import Bools, Floats, Ints, sample_rows
from ellipsa.algorithms.projection.directions import nearest_other

from .axes import Axis
from .colouring import MOST_CATEGORIES, Colouring
from .projection import Projection

_SAMPLED_ROWS = 20_000
_FEWEST_ROWS = 10
_SMALLEST_LEVEL = 0.01
_ENDS = (("leftmost", "rightmost"), ("lowest", "highest"))
_APART = 0.7
_CLEAR_Z = 4.0


def reading(projection: Projection, colours: Colouring) -> str:
    """Where a colour is commonest and where rarest. Empty if the colours say nothing of the plane."""
    if colours.of == "regions":
        return _by_axes(projection)
    coloured = np.flatnonzero(colours.codes >= 0)
    if len(colours.names) < 2 or len(coloured) < 5 * _FEWEST_ROWS:
        return ""
    if projection.bent or len(colours.names) >= MOST_CATEGORIES:
        return _by_neighbours(projection, colours, coloured[sample_rows(len(coloured), _SAMPLED_ROWS)])
    codes, xy = colours.codes[coloured], projection.xy.take(coloured, axis=0)
    best, sentence = _CLEAR_Z, ""
    for axis, places, ends in zip(projection.axes, xy.T, _ENDS, strict=True):
        parts = {
            name: np.bincount(codes[held], minlength=len(colours.names))
            for name, held in _parts(axis, places, ends)
            if np.count_nonzero(held) >= _FEWEST_ROWS
        }
        if len(parts) < 2:
            continue
        names, counts = list(parts), np.array(list(parts.values()))
        sizes = counts.sum(axis=1)
        for code in _subjects(colours):
            shares, usual = counts[:, code] / sizes, colours.counts[code] / len(codes)
            surprise = (shares - usual) * np.sqrt(sizes)
            most, least = surprise.argmax(), surprise.argmin()
            error = np.sqrt(usual * (1 - usual) * (1 / sizes[most] + 1 / sizes[least])) or 1
            if (z := (shares[most] - shares[least]) / error) > best:
                high, low = wording.percent(shares[most]), wording.percent(shares[least])
                where = f"the {names[most]} fifth of rows, and {low} of the {names[least]}"
                if axis.ticks:
                    where = (
                        f"rows where {axis.titles[0]} is {names[most]}, and {low} where it is {names[least]}"
                    )
                best, sentence = z, f"{_subject(colours, code)} in {high} of {where}"
    return sentence


def _by_axes(projection: Projection) -> str:
    across, up = (axis.columns for axis in projection.axes)
    if not (projection.principal and across and up):
        return ""
    return f"The rows differ most in {wording.listing(across)}, and next in {wording.listing(up[:2])}"


def _parts(axis: Axis, places: Floats, ends: tuple[str, str]) -> Iterator[tuple[str, Bools]]:
    if axis.ticks:
        reach = np.diff(sorted(place for place, _ in axis.ticks)).min(initial=np.inf) / 2
        for place, level in axis.ticks[: 2 * MOST_CATEGORIES]:
            if (held := np.abs(places - place) < reach).mean() >= _SMALLEST_LEVEL:
                yield wording.excerpt(level), held
    else:
        low, high = np.quantile(places[sample_rows(len(places), _SAMPLED_ROWS)], (0.2, 0.8), method="lower")
        if low < high:
            yield from zip(ends, (places <= low, places >= high), strict=True)


def _subjects(colours: Colouring) -> list[int]:
    """The colours worth a sentence."""
    used = np.flatnonzero(colours.counts[:-1]).tolist()
    if colours.palette != "distinct":
        return used[:1] if colours.palette == "falling" else used[-1:]
    return [min(used, key=colours.counts.__getitem__)] if len(used) == 2 else used


def _subject(colours: Colouring, code: int) -> str:
    name = colours.names[code]
    if colours.title.endswith((" is", " by")):
        return f"{colours.title.capitalize()} {name}"
    title = wording.shortened(colours.title, wording.LONGEST_EXCERPT)
    return f"{title} is {wording.excerpt(name) if colours.palette == 'distinct' else name}"


def _by_neighbours(projection: Projection, colours: Colouring, rows: Ints) -> str:
    x0, x1, y0, y1 = projection.frame
    codes = colours.codes[rows]
    alike = codes[nearest_other(projection.xy[rows] / (x1 - x0, y1 - y0))] == codes
    sizes = np.bincount(codes)
    what = "class" if colours.of == "classes" and colours.palette == "distinct" else "colour"
    overall = f"{wording.percent(alike.mean())} of rows lie next to one of their own {what}"
    shares = np.bincount(codes, alike) / np.maximum(sizes, _FEWEST_ROWS)
    apart = [wording.excerpt(colours.names[code]) for code in np.argsort(-shares) if shares[code] >= _APART]
    if 0 < len(apart) <= len(sizes) / 3 and len(sizes) >= MOST_CATEGORIES:
        return f"{wording.listing(apart)} stand{'s' * (len(apart) == 1)} apart here. In all, {overall}"
    chance = wording.percent(float(np.sum((sizes / len(codes)) ** 2)))
    return f"{overall[0].upper()}{overall[1:]}, where chance gives {chance}"
