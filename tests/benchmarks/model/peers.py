"""Runs in the peers' Python."""


def cleanlab_issues(**tables):
    """Each table is its labels, then their held-out chances, as the columns of one array."""
    from cleanlab.filter import find_label_issues

    return {
        name: find_label_issues(table[:, 0].astype(int), table[:, 1:], n_jobs=1)
        for name, table in tables.items()
    }
