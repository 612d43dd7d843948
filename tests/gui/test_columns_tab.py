def names(tab):
    return [tab.model.text(int(row), 0) for row in tab.model.order]


def test_columns_are_ranked_and_found_ones_change_role_together(toured, qtbot):
    tab = toured.panels.columns
    shares = [tab.model.columns[3].values[row] for row in tab.model.order[:3]]
    assert shares == sorted(shares, reverse=True) and shares[0] > 0
    qtbot.keyClicks(tab.search, "(%")
    assert sorted(names(tab)) == ["red skin (%)", "sugar (%)"]
    tab.set_role("ignored")
    roles = toured.settle().dataset.roles
    assert {name for name, role in roles.items() if role == "ignored"} == {"red skin (%)", "sugar (%)"}
