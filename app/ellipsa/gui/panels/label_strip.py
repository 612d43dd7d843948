"""The strip over the map that offers the likeliest labels when the guess is not clear."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QFrame, QSizePolicy

from ellipsa.data.labels.choice import OFFERED
from ellipsa.gui.state import State
from ellipsa.gui.widgets.basics import button, caption, label, row, tip
from ellipsa.wording import quoted, shortened

_LONGEST_NAME = 20


class LabelStrip(QFrame):
    """It stays after a click, so that the others can be tried too, until it is closed."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._names: tuple[str, ...] = ()
        self._closed = False
        self.message = label(wrap=False)
        self.choices = [button("", partial(self._choose, place)) for place in range(OFFERED)]
        for choice in self.choices:
            choice.setCheckable(True)
        self.close_button = button("Close", self._close, "Keep the label that is on show.", flat=True)
        layout = row(self.message, *self.choices, None, self.close_button)
        layout.setContentsMargins(10, 4, 10, 4)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)  # It must not widen the map.
        self.hide()
        state.opened.connect(self._forget)
        state.analysis_changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        analysis, project = self._state.analysis, self._state.project
        if analysis is None or project is None:
            return
        dataset = analysis.dataset
        if not dataset.label_is_clear:
            self._names = dataset.label_candidates
        on_show = dataset.label if project.options.label is None else project.options.label
        offered = self._names if not dataset.label_is_clear or on_show in self._names else ()
        self.message.setText("Which is the label?" if on_show else "No label was found. Try")
        for place, choice in enumerate(self.choices):
            choice.setVisible(place < len(offered))
            if place < len(offered):
                choice.setText(caption(shortened(offered[place], _LONGEST_NAME)))
                choice.setToolTip(tip(f"Analyse the table with {quoted(offered[place])} as its label."))
                choice.setChecked(offered[place] == on_show)
        self.setVisible(bool(offered) and not self._closed)

    def _choose(self, place: int) -> None:
        analysis, project, name = self._state.analysis, self._state.project, self._names[place]
        if analysis and project:
            if name == (analysis.dataset.label if project.options.label is None else project.options.label):
                self._close()
            else:
                self._state.change(replace(project, options=project.options.with_label(name)))

    def _close(self) -> None:
        self._closed = True
        self.refresh()

    def _forget(self) -> None:
        self._names, self._closed = (), False
