"""Above the map: what it shows, and from where."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QWidget

from ellipsa.analysis.findings.clusters import CLUSTERS
from ellipsa.analysis.result import Analysis
from ellipsa.gui.dialogs.help import TERMS
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import Choice, button, caption, column, explained, holder, label, row
from ellipsa.project.view import ColourBy, Plane
from ellipsa.scene.colouring import colourable
from ellipsa.scene.projection import telling_columns
from ellipsa.scene.scene import fitted_view
from ellipsa.scene.selection import card_name, region_selection

_PLANES: dict[object, str] = {
    "best": "Best separation",
    "principal": "Most variation",
    "neighbours": "Neighbours",
    "columns": "Two columns",
}
_PLANE_HELP = (
    "Where the rows are seen from: the plane that parts the classes best, that in which the rows vary most "
    "(principal components), a bent layout that keeps like rows together, or any two columns."
)
_COLOURS = {
    ColourBy("errors"): "Errors",
    ColourBy("trust"): "Trust",
    ColourBy("unusualness"): "Unusualness",
}
_COLOUR_HELP = (
    "What gives each row its colour: its class, whether the model gets it wrong, how far to trust the model "
    "there, how unusual it is, or any column."
)


class MapToolbar(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.modes = {
            "partitions": button("Partitions", partial(state.show, mode="partitions"), TERMS["Partition"]),
            "membership": button("Membership", partial(state.show, mode="membership"), TERMS["Membership"]),
        }
        self.lasso = explained(
            QPushButton("Lasso"), "Drag round rows to select them. Holding Shift does the same."
        )
        for toggle in (*self.modes.values(), self.lasso):
            toggle.setCheckable(True)
        self.plane = Choice("View", _PLANE_HELP, letters=10)
        self.across, self.up = Choice("Across", "The column across.", 13), Choice("Up", "The column up.", 13)
        self.subject = Choice("Membership of", "All classes, one class, or one of its segments.", letters=12)
        self.outlines = explained(QCheckBox("Outlines"), "Lay the partitions' outlines over the memberships.")
        self.colour = Choice("Colour by", _COLOUR_HELP, letters=7)
        self.showing = explained(QPushButton("Show ▾"), "Draw all outlines, or hide and show classes.")
        self._show_menu = QMenu(self.showing)
        self.showing.setMenu(self._show_menu)
        self.fit = explained(QPushButton("Fit"), "Undo any panning and zooming.")

        self._columns = holder(
            row(label("Across", "muted", wrap=False), self.across, label("Up", "muted", wrap=False), self.up)
        )
        self._membership = holder(row(label("Of", "muted", wrap=False), self.subject, self.outlines))
        self._details = holder(row(self._membership, self._columns, None, spacing=14))
        modes = row(*self.modes.values(), spacing=2)
        main = row(
            modes,
            label("  View", "muted", _PLANE_HELP, False),
            self.plane,
            label(" Colour", "muted", _COLOUR_HELP, False),
            self.colour,
            None,
            self.showing,
            self.lasso,
            self.fit,
            spacing=4,
        )
        self.setLayout(column(main, self._details, margin=6))

        self.plane.chosen.connect(self._set_plane)
        self.across.chosen.connect(self._set_columns)
        self.up.chosen.connect(self._set_columns)
        self.subject.chosen.connect(self._set_subject)
        self.outlines.clicked.connect(self._set_outlines)
        self.colour.chosen.connect(self._set_colour)
        self._show_menu.aboutToShow.connect(self._list_shown)
        state.analysis_changed.connect(self.refresh)
        state.view_changed.connect(self.refresh)

    def refresh(self) -> None:
        analysis = self._state.analysis
        if analysis is None:
            return
        view = fitted_view(analysis, self._state.view)
        for mode, toggle in self.modes.items():
            toggle.setChecked(mode == view.mode)
        planes, kind = dict(_PLANES), view.plane.kind
        if len(analysis.dataset.classes) < 2:  # With nothing to separate, the two are one plane.
            del planes["best"]
            kind = "principal" if kind == "best" else kind
        if view.plane.card:
            planes[kind] = card_name(view.plane.card).capitalize()
        elif view.plane.region is not None:
            planes[kind] = region_selection(analysis, view.plane.region).name.capitalize()
        self.plane.offer(planes, kind)
        self.colour.offer(_colours(analysis), view.colour)
        self.modes["partitions"].setText(f"{analysis.region_noun.capitalize()}s")
        if view.plane.kind == "columns":
            for choice, name in zip((self.across, self.up), view.plane.columns, strict=False):
                choice.offer({feature.name: feature.name for feature in analysis.dataset.features}, name)
        if view.mode == "membership":
            self.subject.offer(self._subjects(), (view.membership_of, view.area))
            self.outlines.setChecked(view.outlines_over_membership)
        self._columns.setVisible(view.plane.kind == "columns")
        self._membership.setVisible(view.mode == "membership")
        self._details.setVisible(view.plane.kind == "columns" or view.mode == "membership")

    def toggle_class(self, name: str) -> None:
        self._state.show(hidden=tuple(sorted({*self._state.view.hidden} ^ {name})))

    def _subjects(self) -> dict[object, str]:
        analysis = self._state.analysis
        several = analysis is not None and len(analysis.dataset.classes) > 1
        whole = "all ranges" if analysis and analysis.dataset.ranges else "all classes"
        subjects: dict[object, str] = {(None, None): whole if several else "the whole table"}
        clusters = analysis.get(CLUSTERS) if analysis else None
        for one in clusters.classes if clusters else ():
            if several:
                subjects[one.name, None] = one.name
            for area, segment in enumerate(one.segments if one.n_clusters > 1 else ()):
                subjects[one.name, area] = f"{one.name}, " * several + f"segment {segment.number}"
        return subjects

    def _set_plane(self, kind: Any) -> None:
        if kind == "columns" and self._state.analysis:
            telling = telling_columns(self._state.analysis.dataset)
            self._state.show(plane=Plane("columns", (*telling, *telling)[:2]))
        elif kind in ("best", "principal", "neighbours"):
            self._state.show(plane=Plane(kind))

    def _set_colour(self, colour: ColourBy) -> None:
        self._state.show(colour=colour)

    def _set_columns(self) -> None:
        self._state.show(plane=Plane("columns", (str(self.across.value), str(self.up.value))))

    def _set_subject(self, subject: tuple[str | None, int | None]) -> None:
        self._state.show(membership_of=subject[0], area=subject[1])

    def _set_outlines(self, shown: bool) -> None:
        self._state.show(outlines_over_membership=shown)

    def _list_shown(self) -> None:
        self._show_menu.clear()
        analysis, view = self._state.analysis, self._state.view
        toggles = [
            ("All outlines", view.all_outlines, partial(self._state.show, all_outlines=not view.all_outlines))
        ]
        if analysis and len(analysis.dataset.classes) > 1:
            toggles.append(("All classes", not view.hidden, partial(self._state.show, hidden=())))
            toggles += [
                (caption(name), name not in view.hidden, partial(self.toggle_class, name))
                for name in analysis.dataset.classes
            ]
        for text, checked, toggle in toggles:
            action = self._show_menu.addAction(text, toggle)
            action.setCheckable(True)
            action.setChecked(checked)
        self._show_menu.insertSeparator(self._show_menu.actions()[min(1, len(toggles) - 1)])


def _colours(analysis: Analysis) -> dict[object, str]:
    dataset = analysis.dataset
    first = "Class" if len(dataset.classes) > 1 else analysis.region_noun.capitalize()
    return {
        ColourBy(): "Range" if dataset.ranges else first,
        **{colour: text for colour, text in _COLOURS.items() if colourable(analysis, colour)},
        **{ColourBy("column", n): n for n in dataset.table.by_name if n != dataset.label or dataset.ranges},
    }
