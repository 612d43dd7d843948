"""What is on show, as one frozen value. The window and its exports move it on by the same rules."""

from dataclasses import dataclass, replace

from ellipsa.analysis.findings.batches.finding import BatchFinding
from ellipsa.analysis.result import Analysis
from ellipsa.analysis.row_results import RowResults, row_sources
from ellipsa.data.batch import Batch
from ellipsa.data.table import Table
from ellipsa.project.project import Source
from ellipsa.project.view import Plane, View

from .selection import Selection


@dataclass(frozen=True, eq=False)
class Shown:
    analysis: Analysis
    view: View
    selection: Selection | None = None
    """Rows of `table`."""
    batch_source: Source | None = None
    """The batch that the view asks for. Its place in the list may change, and this finds it again."""
    scored: tuple[Analysis, RowResults] | None = None
    """The last row results, with the analysis that gave them."""

    @property
    def batch(self) -> BatchFinding | None:
        """The batch on show, whose rows then stand in for the reference's in the table and the selection."""
        finding = self.analysis.batch_finding(self.view.batch)
        return finding if finding and finding.batch else None

    @property
    def batch_rows(self) -> Batch | None:
        return self.batch.batch if self.batch else None

    @property
    def table(self) -> Table:
        return (self.batch_rows or self.analysis.dataset).table

    @property
    def rows(self) -> RowResults | None:
        """The row results, if they are this table's under this analysis."""
        if self.scored is None:
            return None
        analysis, rows = self.scored
        same = row_sources(analysis, self.batch_rows) == row_sources(self.analysis, self.batch_rows)
        return rows if same and rows.table is self.table else None

    def with_view(self, view: View) -> Shown:
        source = self.batch_source if view.batch == self.view.batch else None
        return self._moved_on(self.analysis, view, source)

    def with_analysis(self, new: Analysis) -> Shown:
        """A view names findings by their place in a list, so it lets go of them when the list changes."""
        old, view = self.analysis, self.view
        if old.dataset is not new.dataset:
            view = replace(view, zoom=None, hidden=())
        if old.findings_of(view.plane.card) not in (None, new.findings_of(view.plane.card)):
            view = replace(view, plane=Plane(), zoom=None)
        return self._moved_on(new, view, self.batch_source)

    def _moved_on(self, analysis: Analysis, view: View, source: Source | None) -> Shown:
        if view.batch is not None and analysis.batches is not None:
            sources = analysis.batch_sources
            source = source or dict(enumerate(sources)).get(view.batch)
            view = replace(view, batch=sources.index(source) if source and source in sources else None)
        moved = Shown(analysis, view, None, None if view.batch is None else source, self.scored)
        stands = moved.table is self.table and self._selection_stands_in(analysis)
        return replace(
            moved, selection=self.selection if stands else None, scored=self.scored if moved.rows else None
        )

    def _selection_stands_in(self, new: Analysis) -> bool:
        selection, old = self.selection, self.analysis
        if selection and selection.region is not None:
            return old.regions is new.regions
        return not selection or old.findings_of(selection.card) is new.findings_of(selection.card)
