"""The top of the side panel: what the selected rows are."""

from functools import partial

from ellipsa import wording
from ellipsa.algorithms.common.threads import one_blas_thread
from ellipsa.analysis.explaining import explain
from ellipsa.analysis.explaining.explanation import Explanation
from ellipsa.analysis.findings.model import BUILT_IN, MODEL
from ellipsa.gui.jobs import Job
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import Item, column, label
from ellipsa.gui.widgets.cards import Scrolled
from ellipsa.plots.comparison_chart import ComparisonChart
from ellipsa.plots.theme import Theme
from ellipsa.scene.selection import Selection
from ellipsa.scene.shown import Shown

_LANE = "explanation"
_NAME_LENGTH = 24


class SelectionPanel(Scrolled):
    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self._state, self._theme = state, theme
        self._asked: object = None
        self.explanation: Explanation | None = None
        self.fill()
        state.selection_changed.connect(self._refresh)
        state.analysis_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        """Also when a model arrives, which has more to say of the same rows."""
        shown, selection = self._state.shown, self._state.selection
        asked = shown and selection and (selection, shown.analysis.get(MODEL), shown.analysis.get(BUILT_IN))
        if asked == self._asked:
            return
        self._asked, self.explanation = asked, None
        if shown and selection:
            self._state.jobs.start(_LANE, partial(_explain, shown, selection), partial(self._show, shown))
        else:
            self._state.jobs.cancel(_LANE)
            self.fill()

    def _show(self, shown: Shown, explanation: Explanation) -> None:
        self.explanation = explanation
        items: list[Item] = [label(_heading(shown), "heading")]
        if explanation.headline:
            items.append(label("\n".join(explanation.headline), "strong"))
        items += [label(sentence, "body") for sentence in explanation.sentences]
        if explanation.comparisons:
            items.append(ComparisonChart(self._theme, explanation.comparisons))
        self.verticalScrollBar().setValue(0)
        self.fill(column(*items, spacing=3))


@one_blas_thread()
def _explain(shown: Shown, selection: Selection, job: Job) -> Explanation:
    rows, batch = selection.rows, shown.batch_rows
    return explain(shown.analysis, rows, batch, selection.card, selection.region, lambda _: job.check())


def _heading(shown: Shown) -> str:
    assert shown.selection
    rows, name = shown.selection.rows, shown.selection.name
    if len(rows) == 1:
        return f"ROW {shown.table.row_numbers[rows[0]]} SELECTED"
    count = f"{wording.count(len(rows), 'row')} selected".upper()
    return f"{count}: {name}" if 0 < len(name) <= _NAME_LENGTH else count
