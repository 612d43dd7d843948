import sys

import pytest
from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QPushButton, QWidget

from ellipsa.gui.dialogs.help import show_about


@pytest.fixture
def parent(qtbot):
    widget = QWidget()
    qtbot.addWidget(widget)
    return widget


def about_buttons(parent):
    show_about(parent)
    return {button.text(): button for button in parent.findChildren(QPushButton)}


def test_about_shows_each_licence_of_the_bundle(parent, tmp_path, monkeypatch):
    (tmp_path / "licences").mkdir()
    (tmp_path / "licences/Python 3.14.8.txt").write_text("<b>PSF</b>", "utf-8")
    (tmp_path / "licences/numpy 2.5.txt").write_text("© NumPy", "utf-8")
    monkeypatch.setattr(sys, "_MEIPASS", str(tmp_path), raising=False)
    about_buttons(parent)["Licences"].click()
    names, text = parent.findChild(QListWidget), parent.findChild(QPlainTextEdit)
    assert (names.currentItem().text(), text.toPlainText()) == ("numpy 2.5", "© NumPy")
    names.setCurrentRow(1)
    assert (names.currentItem().text(), text.toPlainText()) == ("Python 3.14.8", "<b>PSF</b>")


def test_an_ordinary_install_has_no_licences_to_show(parent):
    assert list(about_buttons(parent)) == ["Close"]
