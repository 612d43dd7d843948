"""Asks which columns hold the output of the user's own model."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from ellipsa.data.dataset import Dataset
from ellipsa.data.options import ReadOptions
from ellipsa.gui.widgets.basics import Choice, column, explained, label, ok_cancel
from ellipsa.wording import excerpts, quoted
from ellipsa.wording.legible import legible

_NAME = Qt.ItemDataRole.UserRole


class ModelColumnsDialog(QDialog):
    def __init__(self, parent: QWidget, dataset: Dataset) -> None:
        super().__init__(parent)
        self.setWindowTitle("Your model")
        self._label = dataset.label or ""
        others = [
            each for each in dataset.table.columns if each.name != dataset.label and each.kind != "date"
        ]
        self.prediction = Choice("Prediction", letters=24)
        self.prediction.offer(
            {"": "(none)", **{each.name: each.name for each in others}},
            dataset.model_columns.prediction or "",
        )
        self.probability = explained(QListWidget(), name="Probability")
        for each in others:
            if each.kind == "number" and not dataset.ranges:
                item = QListWidgetItem(legible(each.name), self.probability)
                item.setData(_NAME, each.name)
                ticked = each.name in dataset.model_columns.probability
                item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
                if ticked:
                    self.probability.setCurrentItem(item)
        about = (
            f"The columns in which your model predicts {quoted(self._label)}. They are never used as data."
        )
        lone = ", or a single one" if len(dataset.classes) == 2 else ""
        chances = (
            label("PROBABILITY", "heading"),
            label(f"One column for each of {excerpts(dataset.classes)}{lone}.", "muted"),
            self.probability,
        )
        shown = chances if self.probability.count() else ()
        heading = label("PREDICTION", "heading")
        self.setLayout(column(label(about), heading, self.prediction, *shown, ok_cancel(self), margin=14))
        self.setMinimumWidth(380)

    def applied_to(self, options: ReadOptions) -> ReadOptions:
        items = map(self.probability.item, range(self.probability.count()))
        ticked = tuple(item.data(_NAME) for item in items if item.checkState() == Qt.CheckState.Checked)
        return replace(options.with_model(self.prediction.value, ticked), label=self._label)


def ask_model_columns(parent: QWidget, dataset: Dataset, options: ReadOptions) -> ReadOptions | None:
    dialog = ModelColumnsDialog(parent, dataset)
    chosen = dialog.applied_to(options) if dialog.exec() else None
    dialog.deleteLater()
    return chosen
