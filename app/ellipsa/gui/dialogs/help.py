"""The Help menu, and the terms that it shares with the tooltips."""

import sys
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QPlainTextEdit, QWidget

from ellipsa.gui.widgets.basics import button, column, label, row
from ellipsa.gui.widgets.cards import Scrolled

TERMS = {
    "Label": "The column that a model would predict: each row's class, or a quantity such as a price.",
    "Partition": "Rows of one class, wrapped in the smallest ellipsoid that holds them. "
    "The map outlines the bulk of the largest few, as P1, P2 and so on. Point at a row to see its own.",
    "Impurities": "How many rows of other classes one ellipsoid may hold. "
    "Fewer gives more and smaller ellipsoids.",
    "Membership": "How well a place or a row fits a class, from 0 to 1. "
    "The map is blank where nothing belongs.",
    "Cluster": "A group of similar rows within one class, or within a table that has no label. "
    "The map and the report call it a segment.",
    "Index": "A score for each number of clusters. Automatic weighs several of them.",
    "Small disjunct": "A compact group of rows of one class that lies away from the rest of it. "
    "Models tend to get these rows wrong. "
    "It is embedded if it lies among another class, and isolated if it lies apart from all.",
    "Built-in model": "Gradient boosting, which Ellipsa trains itself. It stands in for your model unless "
    "the table has a column of your predictions.",
    "Held out": "Predicted by a model that was trained without that row, as a new row would be.",
    "Trust": "The chance that the model gives to the class that it predicts.",
    "Driver": "A column that helps to predict the label. It need not cause it.",
    "Weak spot": "A short rule under which the model goes wrong more often than elsewhere.",
    "Leak": "A column that tells the label too well to have been known beforehand.",
    "Possible label error": "A row whose other columns point firmly to another class than its label.",
    "Unusualness": "From 0 for a typical row to 1 for a row unlike any in the reference.",
    "p-value": "How often chance alone would give something this striking. "
    "It allows for the search, and for testing several batches.",
    "Reference": "The table that was opened, which batches are compared with.",
    "Batch": "Later rows with the same columns. "
    "It has shifted if it differs from the reference by more than chance explains or, "
    "for rows in time order, by more than stretches of the reference differ from each other.",
    "Error concentration": "How much of the error sits in the smallest partitions: "
    "0 if it is spread evenly, and 1 if they hold it all.",
    "Balanced accuracy": "The share of rows classified rightly, averaged over the classes, "
    "so that small classes count as much as large ones.",
}
MAP_KEYS = (
    "Drag or arrow keys: pan. Wheel, + or -: zoom. 0: fit. Click: select a row, an outline or a number. "
    "Shift and drag: lasso. Esc: back to the view that you had. Click the legend to hide a class. "
    "Ctrl+Z undoes an edit of the rows, and Ctrl+. cancels the work in hand."
)


def show_terms(parent: QWidget) -> None:
    entries = {**TERMS, "On the map": MAP_KEYS}
    terms = Scrolled()
    terms.fill(*(column(label(term, "strong"), label(text), spacing=0) for term, text in entries.items()))
    dialog = _dialog(parent, "Terms and keys")
    dialog.setLayout(column(terms, row(None, button("Close", dialog.close)), margin=14))
    dialog.resize(640, 620)
    dialog.show()


def show_about(parent: QWidget) -> None:
    from importlib.metadata import version

    paragraphs = [
        f"Ellipsa {version('ellipsa')}, under the MIT licence. "
        "It works offline and never changes your files.",
        "The partitions follow SEP-C, by Niranjan and Rao. "
        "The memberships follow OCClustE, by Krawczyk and Cyganek.",
        "It uses Qt and PySide6, copyright The Qt Company Ltd and others, under the GNU LGPL, version 3.",
    ]
    dialog = _dialog(parent, "About Ellipsa")
    buttons = [button("Close", dialog.close)]
    if licences := _bundled_licences():
        buttons.insert(0, button("Licences", lambda: _show_licences(dialog, licences)))
    dialog.setLayout(column(label("\n\n".join(paragraphs)), row(None, *buttons), margin=14))
    dialog.resize(460, dialog.heightForWidth(460))
    dialog.show()


def _bundled_licences() -> list[Path]:
    """Only the bundle carries other people's libraries. Its build writes a text for each."""
    if not (bundle := getattr(sys, "_MEIPASS", None)):
        return []
    return sorted(Path(bundle, "licences").glob("*.txt"), key=lambda path: path.stem.casefold())


def _show_licences(parent: QWidget, licences: list[Path]) -> None:
    names, text = QListWidget(), QPlainTextEdit(readOnly=True)
    names.setAccessibleName("Library")
    text.setAccessibleName("Licence")
    text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    names.addItems([path.stem for path in licences])
    names.currentRowChanged.connect(lambda place: text.setPlainText(licences[place].read_text("utf-8")))
    names.setCurrentRow(0)
    panes = QHBoxLayout()
    panes.addWidget(names, 1)
    panes.addWidget(text, 3)
    dialog = _dialog(parent, "Licences")
    dialog.setLayout(column(panes, row(None, button("Close", dialog.close)), margin=14))
    dialog.resize(980, 620)
    dialog.show()


def _dialog(parent: QWidget, title: str) -> QDialog:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return dialog
