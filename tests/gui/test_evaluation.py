import numpy as np

from ellipsa.analysis.findings.evaluation import EVALUATION
from ellipsa.analysis.findings.model import MODEL


def model_page(app, path):
    analysis = app.open(path)
    app.panels.tabs.setCurrentWidget(app.panels.evaluation)
    return analysis, app.panels.evaluation.page


def test_the_threshold_moves_the_matrix_and_its_cells_select_their_rows(app, write_table):
    random = np.random.default_rng(0)
    x, z = random.normal(size=(2, 300))
    chance = 1 / (1 + np.exp(1 - 2 * x))
    late = random.random(300) < chance
    columns = {"x": x, "z": z, "class": late * 1, "prediction": (chance > 0.5) * 1, "probability": chance}
    analysis, page = model_page(app, write_table(columns))
    assert analysis[MODEL].yours and analysis.get(EVALUATION) is None
    page.matrix.cellClicked.emit(1, 1)
    assert app.state.selection.rows.tolist() == np.flatnonzero(late & (chance <= 0.5)).tolist()

    page.slider.setValue(400)
    assert page.threshold == 0.198
    page.matrix.cellClicked.emit(0, 2)
    assert app.state.selection.rows.tolist() == np.flatnonzero(~late & (chance >= 0.198)).tolist()
    assert page.matrix.item(0, 2).text() == str(len(app.state.selection.rows))
    assert page.matrix.item(1, 0).text() == f"{np.mean(chance[late] >= 0.198):.0%}"
    for curve in range(3):
        page.curve.setCurrentIndex(curve)
        assert not page.chart.grab().isNull()


def test_the_methods_are_compared_on_request(toured):
    toured.workspace.commands["Cross-validate"].trigger()
    analysis, matrix = toured.settle(), toured.panels.evaluation.page.matrix
    matrix.cellClicked.emit(1, 3)
    assert toured.state.selection.rows.tolist() == analysis[EVALUATION].methods[0].cell_rows(1, 2).tolist()
    toured.panels.evaluation.compare(False)
    assert toured.panels.evaluation.page.of_class.count() == 3
