import numpy as np
from PySide6.QtWidgets import QLabel

from ellipsa.gui.panels.selection import SelectionPanel
from ellipsa.scene.selection import Selection


def test_the_side_panel_explains_the_selection_until_it_is_cleared(app, write_table):
    size = np.arange(120) % 40 + np.arange(120) / 1000
    analysis = app.open(write_table({"size": size, "tone": np.arange(120) % 7, "class": size > 20}))
    panel = app.window.findChild(SelectionPanel)
    app.state.select(Selection(np.flatnonzero(analysis.dataset.table.column("size").values >= 30)))
    app.settle()
    assert panel.widget().findChild(QLabel).text() == "30 ROWS SELECTED"
    assert panel.isVisible() and panel.explanation.headline == ("size ≥ 30",)
    app.state.select(None)
    assert not panel.isVisible() and panel.explanation is None
