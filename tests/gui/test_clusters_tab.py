from ellipsa.analysis.findings.clusters import CLUSTERS


def test_the_tab_lists_segments_and_a_click_selects_one(toured):
    tab = toured.panels.clusters
    toured.panels.tabs.setCurrentWidget(tab)
    toured.state.change_settings(n_clusters=2)
    segments = toured.settle()[CLUSTERS].segments
    assert not tab.indexes.isVisible()
    assert [tab.model.text(line, 2) for line in range(6)] == [str(len(s.rows)) for s in segments]
    assert tab.model.text(3, 5) == segments[3].description
    tab.view.selectRow(3)
    assert toured.state.selection.rows is segments[3].rows
    assert toured.state.selection.name == "segment 4"
    toured.state.select(None)
    assert not len(tab.view.selected_lines())
