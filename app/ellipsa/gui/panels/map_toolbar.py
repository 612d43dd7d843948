"""Above the map: what it shows, and from where."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QWidget

from ellipsa.analysis.findings.clusters import CLUSTERS
from ellipsa.gui.dialogs.help import TERMS
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import Choice, button, caption, column, explained, holder, label, row
from ellipsa.project.view import Plane
from ellipsa.scene.projection import telling_columns
from ellipsa.scene.scene import fitted_view
from ellipsa.scene.selection import card_name

_PLANES: dict[object, str] = {
    "best": "Best separation",
    "principal": "Principal components",
    "columns": "Two columns",
}
_PLANE_HELP = (
    "The two directions that the rows are seen from: those that part the classes best, those in which the "
    "rows vary most, or any two columns in their own units."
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
        self.plane = Choice("View", _PLANE_HELP, letters=13)
        self.across, self.up = Choice("Across", "The column across.", 13), Choice("Up", "The column up.", 13)
        self.subject = Choice("Membership of", "All classes, one class, or one of its clusters.", letters=12)
        self.outlines = explained(QCheckBox("Outlines"), "Lay the partitions' outlines over the memberships.")
        self.classes = explained(
            QPushButton("Classes ▾"), "Hide or show classes. A click on the legend does too."
        )
        self._class_menu = QMenu(self.classes)
        self.classes.setMenu(self._class_menu)
        self.fit = explained(QPushButton("Fit"), "Undo any panning and zooming.")

        self._columns = holder(
            row(label("Across", "muted", wrap=False), self.across, label("Up", "muted", wrap=False), self.up)
        )
        self._membership = holder(row(label("Of", "muted", wrap=False), self.subject, self.outlines))
        self._details = holder(row(self._membership, self._columns, None, spacing=14))
        modes = row(*self.modes.values(), spacing=2)
        main = row(
            modes,
            label(" View", "muted", _PLANE_HELP, False),
            self.plane,
            None,
            self.classes,
            self.lasso,
            self.fit,
        )
        self.setLayout(column(main, self._details, margin=6))

        self.plane.chosen.connect(self._set_plane)
        self.across.chosen.connect(self._set_columns)
        self.up.chosen.connect(self._set_columns)
        self.subject.chosen.connect(self._set_subject)
        self.outlines.clicked.connect(self._set_outlines)
        self._class_menu.aboutToShow.connect(self._list_classes)
        state.analysis_changed.connect(self.refresh)
        state.view_changed.connect(self.refresh)

    def refresh(self) -> None:
        analysis = self._state.analysis
        if analysis is None:
            return
        view = fitted_view(analysis, self._state.view)
        for mode, toggle in self.modes.items():
            toggle.setChecked(mode == view.mode)
        card = {"card": card_name(view.plane.card).capitalize()} if view.plane.card else {}
        self.plane.offer({**_PLANES, **card}, view.plane.kind)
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
        subjects: dict[object, str] = {(None, None): "all classes"}
        clusters = self._state.analysis.get(CLUSTERS) if self._state.analysis else None
        for one in clusters.classes if clusters else ():
            subjects[one.name, None] = one.name
            if one.n_clusters > 1:
                subjects |= {
                    (one.name, area): f"{one.name}, area {area + 1}" for area in range(one.n_clusters)
                }
        return subjects

    def _set_plane(self, kind: object) -> None:
        analysis = self._state.analysis
        if kind == "columns" and analysis:
            self._state.show(plane=Plane("columns", telling_columns(analysis.dataset)))
        elif kind in ("best", "principal"):
            self._state.show(plane=Plane("best" if kind == "best" else "principal"))

    def _set_columns(self) -> None:
        self._state.show(plane=Plane("columns", (str(self.across.value), str(self.up.value))))

    def _set_subject(self, subject: tuple[str | None, int | None]) -> None:
        self._state.show(membership_of=subject[0], area=subject[1])

    def _set_outlines(self, shown: bool) -> None:
        self._state.show(outlines_over_membership=shown)

    def _list_classes(self) -> None:
        self._class_menu.clear()
        self._class_menu.addAction("Show all", partial(self._state.show, hidden=()))
        self._class_menu.addSeparator()
        for name in self._state.analysis.dataset.classes if self._state.analysis else ():
            action = self._class_menu.addAction(caption(name), partial(self.toggle_class, name))
            action.setCheckable(True)
            action.setChecked(name not in self._state.view.hidden)
