"""The findings on the SEP-C paper's tables, with its settings, and on other public ones."""

from ellipsa.algorithms.disjuncts.proposals import proposed_rows, weigh_proposals
from ellipsa.algorithms.sepc.partitioning import partition_rows
from ellipsa.analysis.findings.disjuncts.searching import search_disjuncts
from ellipsa.project.settings import Settings
from tests.benchmarks.common import few, load, parser, print_table

PAPER_IMPURITIES = {"vote": 17, "pima": 10, "chess": 37}
OTHERS = ["banana", "vehicle", "segment", "phoneme", "letter"]

if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    rows = []
    for name in few([*PAPER_IMPURITIES, *OTHERS]):
        data = load(options.data, name)
        partitioning = partition_rows(data.X, data.y, PAPER_IMPURITIES.get(name))
        found, _ = weigh_proposals(search_disjuncts(data).search, partitioning, Settings().alpha)
        proposed = len(list(proposed_rows(partitioning, data.y)))
        rows.append([name, partitioning.max_impurities, proposed, len(found)])
    print_table(["Table", "impurities", "paper's rule", "Ellipsa"], rows)
