"""A batch's result in words: a few short statements, and the evidence behind them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ellipsa.algorithms.common.arrays import Ints
from ellipsa.algorithms.shift.diagnosis.changes import Change
from ellipsa.algorithms.shift.diagnosis.ellipsoids import EllipsoidEvidence
from ellipsa.algorithms.shift.result import ShiftResult
from ellipsa.algorithms.shift.row_model.model import NEW_CLASS, NO_LABEL
from ellipsa.algorithms.shift.testing.probes import Aspect
from ellipsa.wording import count, listing, number, p_value, quoted

from .columns import ColumnPair, column_clause, evident_clause, share_change

_MOST_CLAUSES = 4
_COLUMNS_IN_SUMMARY = 2
_COLUMNS_IN_EVIDENCE = 5
_FEWEST_ELLIPSOIDS = 2
# A change shows in many probes at once. The plainer account wins unless another is far clearer.
_PLAINNESS = {
    Aspect.RANK: 3.0,
    Aspect.TIES: 3.0,
    Aspect.RUN: 1.0,
    **dict.fromkeys([Aspect.RANK_SPREAD, Aspect.BLANK, Aspect.CATEGORY, Aspect.VALUE], 2.0),
    **dict.fromkeys([Aspect.LOW_TAIL, Aspect.HIGH_TAIL], 1.0),
    **dict.fromkeys([Aspect.MEAN, Aspect.SPREAD], 0.7),
    Aspect.STEPS: 0.5,
    Aspect.OFFSET: 0.1,
    Aspect.NEW_VALUES: 0.01,
    Aspect.CORRELATION: 0.2,
}
# Fewer rows of some kind are seldom the story, if something else says where they went.
_WHEN_FEWER = {
    Aspect.CATEGORY: 0.7,
    Aspect.LOW_TAIL: 0.5,
    Aspect.HIGH_TAIL: 0.5,
    Aspect.VALUE: 0.01,
    Aspect.TIES: 0.05,
    Aspect.RUN: 0.01,
}
_LEAST_PLAIN = 0.02


@dataclass(frozen=True, eq=False)
class Account:
    """A test's result, with the names and cells that turn it into words."""

    result: ShiftResult
    columns: Sequence[ColumnPair]
    classes: Sequence[str]
    y_before: Ints
    y_after: Ints | None

    def clauses(self) -> tuple[str, ...]:
        """Up to four short statements on a shifted batch, the clearest kind of change first."""
        kinds = self.result.kinds
        about_rows = {
            "duplicates": self._duplicates_clause(),
            "accuracy": "the labels follow the columns less closely than in the reference",
            "class mix": self._class_clause(),
        }
        told = {kind: clause for kind in kinds if (clause := about_rows.get(kind))}
        shown = list(self._column_clauses.items())[: 1 if len(told) > 1 else _COLUMNS_IN_SUMMARY]
        by_column = [clause for clause, _ in shown]
        named = {column for _, columns in shown for column in columns}
        if shown and (more := [self.columns[j].name for j in self.result.columns if j not in named]):
            by_column.append(f"{listing(more, 2)} also changed")
        leading = [told.pop(kinds[0])] if kinds and kinds[0] in told else []
        clauses = [*leading, *by_column[: len(shown)], *told.values(), *by_column[len(shown) :]]
        if self._many_unusual and self.result.stretches is None:
            clauses.append(self._unusual_clause())
        if clauses:
            return tuple(clauses[:_MOST_CLAUSES])
        if "unseen rows" in kinds:
            return "the rows resemble the reference rows less than usual", "no single column stands out"
        most = [f"{self.columns[j].name} most of all" for j in self.result.columns[:1]]
        return "several columns differ a little", *(most or ["no single one stands out"])

    def evidence(self) -> tuple[str, ...]:
        """What is usual for rows and ellipsoids is known only if rows are independent."""
        independent = self.result.stretches is None
        clauses = (
            self._duplicates_clause(),
            self._unusual_clause() if independent else None,
            self._class_clause(),
        )
        ellipsoids = [
            found
            for place, found in enumerate(self.result.ellipsoids if independent else ())
            if found.expanded or place < _FEWEST_ELLIPSOIDS
        ]
        return (
            *(f"{clause}." for clause in self._column_clauses),
            *(f"{clause[0].upper()}{clause[1:]}." for clause in clauses if clause),
            *map(self._ellipsoid_sentences, ellipsoids),
        )

    @cached_property
    def _column_clauses(self) -> dict[str, set[int]]:
        """A clause for each of the first responsible columns, with the columns that it names."""
        clauses: dict[str, set[int]] = {}
        for column in self.result.columns[:_COLUMNS_IN_EVIDENCE]:
            if evident := evident_clause(self.columns[column]):
                clauses[evident] = {column}
                continue
            changes = sorted(self._changes_of(column), key=_appeal, reverse=True)
            if not self.columns[column].is_number:  # a new category says where the missing rows went
                changes.sort(key=lambda change: change.aspect is not Aspect.NEW_VALUES)
            if any(column in named for named in clauses.values()):  # as a partner, so its relations are told
                changes = [change for change in changes if change.aspect.kind != "relations"]
            for change in changes:
                if clause := column_clause(change, self.columns):
                    clauses[clause] = {
                        column,
                        int(change.detail) if change.aspect is Aspect.CORRELATION else column,
                    }
                    break
        return clauses

    def _changes_of(self, column: int) -> list[Change]:
        as_partner = [
            replace(change, column=column, detail=change.column or 0)
            for change in self.result.changes
            if change.aspect is Aspect.CORRELATION and change.detail == column
        ]
        return [change for change in self.result.changes if change.column == column] + as_partner

    def _first(self, aspect: Aspect) -> Change | None:
        return next((change for change in self.result.changes if change.aspect is aspect), None)

    @property
    def _many_unusual(self) -> bool:
        expected = self.result.expected_unusual
        return len(self.result.unusual) > 1.5 * expected + 2 * expected**0.5

    def _unusual_clause(self) -> str:
        n, usual = len(self.result.unusual), round(self.result.expected_unusual)
        rows = f"{count(n, 'row')} {'is' if n == 1 else 'are'}" if n else "no row is"
        return f"{rows} unlike the reference rows, where {f'{usual:,}' if usual else 'none'} would be usual"

    def _duplicates_clause(self) -> str | None:
        change = self._first(Aspect.DUPLICATES)
        if change is None:
            return None
        rows = "more rows than usual" if np.isnan(change.detail) else f"{int(change.detail):,} rows"
        return f"{rows} are copies of other rows of the batch"

    def _class_clause(self) -> str | None:
        if self.y_after is None or np.all(self.y_after == NO_LABEL) or len(self.classes) < 2:
            change = self._first(Aspect.LIKELY_CLASS) if "class mix" in self.result.kinds else None
            if change is None:
                return None
            word = "more" if change.effect > 0 else "fewer"
            return f"{word} rows look like class {quoted(self.classes[int(change.detail)])}"
        before, after = (
            np.bincount(y[y != NO_LABEL] - NEW_CLASS, minlength=len(self.classes) - NEW_CLASS)
            / np.sum(y != NO_LABEL)
            for y in (self.y_before, self.y_after)
        )
        change = self._first(Aspect.CLASS)
        place = (
            int(change.detail) - NEW_CLASS
            if change
            else int(np.argmax(np.where(after > 0, after - before, -1)))
        )
        name = f"class {quoted(self.classes[place + NEW_CLASS])}" if place else "a new class"
        return f"{name} makes up {share_change(before[place], after[place])}"

    def _ellipsoid_sentences(self, found: EllipsoidEvidence) -> str:
        owner = "" if found.label is None else f" {quoted(self.classes[found.label])}"
        grown, usual = found.expansion, found.usual_expansion
        moves = [number(expansion.center_move, 2) for expansion in (grown, usual)]
        ratios = [f"{number(e.smallest_ratio, 2)} to {number(e.largest_ratio, 2)}" for e in (grown, usual)]
        return (
            f"One of the test's own ellipsoids, round {len(found.members):,}"
            f"{owner} rows, is the closest for "
            f"{count(len(found.batch_rows), 'batch row')}. The largest KS distance along its axes is "
            f"{found.ks:.2f}, where up to {found.usual_ks:.2f} is usual ({p_value(found.ks_p_value)}). "
            f"To take in {found.n_added:,} of them, its centre moves {moves[0]} standard deviations "
            f"(usually {moves[1]}) and its eigenvalues are multiplied by {ratios[0]} (usually {ratios[1]})."
        )


def _appeal(change: Change) -> float:
    discount = _WHEN_FEWER.get(change.aspect, 1) if change.effect < 0 else 1
    return max(change.support, 0.1) * _PLAINNESS.get(change.aspect, _LEAST_PLAIN) * discount


def lost_clauses(missing: Sequence[str], emptied: Sequence[str], changed: Sequence[str]) -> tuple[str, ...]:
    """Every row is odd without a column, so this leaves out what the test says of rows."""
    clauses = []
    if missing:
        clauses.append(f"{listing(missing)} {'is' if len(missing) == 1 else 'are'} missing from the batch")
    if emptied:
        clauses.append(f"{listing(emptied)} {'has' if len(emptied) == 1 else 'have'} no values")
    if changed:
        clauses.append(f"{listing(changed)} also changed")
    return tuple(clauses)
