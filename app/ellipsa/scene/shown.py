"""What is on show, as one frozen value. The window and its exports move it on by the same rules."""

from dataclasses import dataclass, replace

import numpy as np

from ellipsa.analysis.findings.batches.finding import BatchFinding
from ellipsa.analysis.result import Analysis
from ellipsa.analysis.row_results import RowResults, row_sources
from ellipsa.data.batch import Batch
from ellipsa.data.table import Table
from ellipsa.project.project import Source
from ellipsa.project.view import ColourBy, Plane, View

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
    home: View | None = None
    """The view that the user had, while a chosen finding or partition has changed it."""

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
        moved = self._moved_on(self.analysis, view, source)
        if self.home is None or view.plane != self.view.plane:
            return replace(moved, home=None)
        chosen = {name: value for name, value in vars(view).items() if value != getattr(self.view, name)}
        return replace(moved, home=replace(self.home, **chosen))

    def visiting(self, selection: Selection) -> Shown:
        """With rows of the reference selected, in the plane and the colours that show them best."""
        if selection.card is None and selection.region is None:
            return replace(self.with_view(replace(self.view, batch=None)), selection=selection)
        home, dataset = self.home or self.view, self.analysis.dataset
        card, plane = self.analysis.card(selection.card), home.plane
        if plane.kind != "neighbours":  # That layout has no better side, and is slow to come back to.
            if card and card.plane is not None:
                plane = Plane("card", card=selection.card)
            elif selection.region is not None and dataset.X.shape[1] > 2 and len(self.analysis.regions) > 1:
                plane = Plane("region", region=selection.region)
        among = {dataset.classes[i] for i in np.unique(dataset.y[selection.rows]) if i >= 0}
        view = replace(
            home,
            plane=plane,
            colour=ColourBy.named(card.colour_by) if card and card.colour_by else home.colour,
            hidden=tuple(name for name in home.hidden if name not in among),
            batch=None,
            zoom=home.zoom if plane == home.plane else None,
        )
        home = replace(home, batch=None)
        return replace(self.with_view(view), selection=selection, home=None if view == home else home)

    def gone_back(self) -> Shown:
        """One step back: from a selection and the view that it brought, or else from a batch."""
        if self.selection or self.home:
            return replace(self.with_view(self.home or self.view), selection=None, home=None)
        plane = Plane() if self.view.plane.kind in ("card", "region") else self.view.plane
        view = replace(self.view, batch=None, plane=plane)
        return self if view == self.view else self.with_view(replace(view, zoom=None))

    def with_analysis(self, new: Analysis) -> Shown:
        """A view names findings by their place in a list, so it lets go of them when the list changes."""
        old, view, home = self.analysis, self.view, self.home
        card_gone = old.findings_of(view.plane.card) not in (None, new.findings_of(view.plane.card))
        region_gone = view.plane.kind == "region" and old.regions and old.regions is not new.regions
        if card_gone or region_gone or (home and old.dataset is not new.dataset):
            view, home = home or view, None
            if view.plane.kind in ("card", "region"):
                view = replace(view, plane=Plane(), zoom=None)
        if old.dataset is not new.dataset:
            view = replace(view, zoom=None, hidden=())
        return replace(self._moved_on(new, view, self.batch_source), home=home)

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
