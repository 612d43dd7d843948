"""The findings on the SEP-C paper's tables, with its settings, and on other public ones."""

from ellipsa.algorithms.disjuncts.proposals import proposed_rows
from ellipsa.algorithms.sepc.partitioning import partition_rows
from ellipsa.analysis.findings.disjuncts.groups import describe_disjuncts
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
        findings = describe_disjuncts(data, partitioning, Settings())
        proposed = len(list(proposed_rows(partitioning, data.y)))
        rows.append(
            [name, partitioning.max_impurities, proposed, len(findings.found), len(findings.label_errors)]
        )
        for finding in findings.found[:2]:
            print(f"{name}: {finding.sentence}. {finding.coverage} {finding.evidence}")
    print_table(["Table", "impurities", "paper's rule", "Ellipsa", "possible label errors"], rows)
