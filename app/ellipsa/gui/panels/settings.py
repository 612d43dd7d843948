"""The Settings panel: impurities and clusters."""

import math

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QSlider, QSpinBox, QWidget

from ellipsa.algorithms.occluste.indexes import INDEXES
from ellipsa.analysis.findings.partitions import PARTITIONS
from ellipsa.gui.dialogs.help import TERMS
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import Choice, column, explained, label, row

_MOST_LISTED = 100


class SettingsPanel(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._stops = [0]
        self._pending = False
        self.slider = explained(QSlider(Qt.Orientation.Horizontal), TERMS["Impurities"], "Impurities")
        self.slider.setPageStep(3)
        self.impurities = explained(QSpinBox(maximum=10**8), TERMS["Impurities"], "Impurities")
        self.impurities.setKeyboardTracking(False)
        self.impurities.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.impurities.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.impurities.setFixedWidth(56)
        self.automatic = explained(QCheckBox("auto"), "Choose the impurities from the size of the table.")
        self.clusters = Choice("Clusters", f"{TERMS['Cluster']} An index can choose how many each class has.")
        clusters = row(label("Clusters", help=TERMS["Cluster"], wrap=False), self.clusters)
        clusters.setStretch(1, 1)
        impurities = row(
            label("Impurities", help=TERMS["Impurities"], wrap=False), None, self.impurities, self.automatic
        )
        self.setLayout(column(label("SETTINGS", "heading"), impurities, self.slider, clusters))

        self.slider.valueChanged.connect(self._slide)
        self.slider.sliderReleased.connect(self._apply_pending)
        self.impurities.valueChanged.connect(self._set_impurities)
        self.automatic.clicked.connect(self._set_automatic)
        self.clusters.chosen.connect(self._set_clusters)
        state.analysis_changed.connect(self.refresh)
        state.scene_changed.connect(self._catch_up)

    def refresh(self) -> None:
        analysis, project = self._state.analysis, self._state.project
        if analysis is None or project is None:
            return
        settings = project.settings
        choices: dict[object, str] = {"auto": "automatic", **{name: f"by {name}" for name in INDEXES}}
        counts = [*range(1, min(settings.max_clusters, _MOST_LISTED) + 1), settings.n_clusters or 1]
        choices |= {n: f"{n} a class" for n in counts}
        self.clusters.offer(choices, settings.n_clusters or settings.index)
        self.automatic.setChecked(settings.max_impurities is None)
        for widget in (self.slider, self.impurities, self.automatic):
            widget.setEnabled(len(analysis.dataset.classes) > 1)
        if self.slider.isSliderDown():
            return
        value = settings.max_impurities
        if value is None:
            partitions = analysis.get(PARTITIONS)
            value = partitions.max_impurities if partitions else self.impurities.value()
        self._stops = _stops(len(analysis.dataset.labelled))
        with QSignalBlocker(self.slider), QSignalBlocker(self.impurities):
            self.slider.setMaximum(len(self._stops) - 1)
            self.slider.setValue(min(range(len(self._stops)), key=lambda i: abs(self._stops[i] - value)))
            self.impurities.setValue(min(value, self.impurities.maximum()))

    def _slide(self, position: int) -> None:
        with QSignalBlocker(self.impurities):
            self.impurities.setValue(self._stops[position])
        self._pending = True
        if self.slider.isSliderDown():
            self._catch_up()
        else:
            self._apply_pending()

    def _catch_up(self) -> None:
        """While dragging, each partition is drawn before the next starts, or none would ever be seen."""
        scene, project = self._state.scene, self._state.project
        if scene and project and scene.analysis.project.settings == project.settings:
            self._apply_pending()

    def _apply_pending(self) -> None:
        if self._pending:
            self._set_impurities(self.impurities.value())

    def _set_impurities(self, value: int) -> None:
        self._pending = False
        self._state.change_settings(max_impurities=value)

    def _set_automatic(self, automatic: bool) -> None:
        self._state.change_settings(max_impurities=None if automatic else self.impurities.value())

    def _set_clusters(self, choice: str | int) -> None:
        if isinstance(choice, int):
            self._state.change_settings(n_clusters=choice)
        else:
            self._state.change_settings(index=choice, n_clusters=None)


def _stops(n_rows: int) -> list[int]:
    """Every small value, then ever larger steps, up to a quarter of the rows."""
    stops = [0]
    while stops[-1] < max(n_rows // 4, 10):
        stops.append(math.floor(stops[-1] * 1.12) + 1)
    return stops
