import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

from ellipsa.analysis.findings.batches.finding import adjust, unreadable
from ellipsa.analysis.findings.batches.monitor import fit_monitor
from ellipsa.data.batch import read_batch
from ellipsa.data.dataset import load_dataset
from ellipsa.project.settings import Settings


def patients(n, seed):
    rng = np.random.default_rng(seed)
    ill, height = rng.random(n) < 0.4, rng.normal(170, 9, n)
    columns = {
        "glucose": np.round(rng.normal(100 + 50 * ill, 15)),
        "height": height.round(1),
        "weight": (height - 100 + rng.normal(0, 4, n)).round(1),
        "ward": rng.choice(["north", "south", "east"], n),
        "site": "Leeds",
        "class": np.where(ill, "ill", "well"),
    }
    return pd.DataFrame(columns)


def checker(folder, reference):
    reference.to_csv(folder / "reference.csv", index=False)
    dataset = load_dataset(folder / "reference.csv")
    monitor = fit_monitor(dataset, Settings())

    def check(frame):
        frame.to_csv(folder / "batch.csv", index=False)
        return monitor.check(read_batch(folder / "batch.csv", dataset))

    return check


REFERENCE = patients(800, 0).sort_values("class")
BATCH = patients(200, 1)
FIRST_40 = BATCH.index < 40


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    return checker(tmp_path_factory.mktemp("batches"), REFERENCE)


@pytest.mark.parametrize(
    "batch",
    [BATCH, BATCH[BATCH.columns[::-1]], BATCH.drop(columns=["class", "site"]), REFERENCE],
    ids=["as drawn", "columns reversed", "no label or constant", "the reference itself"],
)
def test_clean_batches_pass(check, batch):
    finding = check(batch)
    assert (finding.verdict, finding.size_word, finding.columns) == ("no shift found", "none", ())
    assert len(finding.row_scores) == len(batch)
    assert len(finding.comparisons) == 3


def test_the_sentence_quotes_the_files_own_figures(check):
    finding = check(BATCH.assign(glucose=BATCH.glucose + 60).drop(columns="class"))
    medians = f"{REFERENCE.glucose.median():.0f} to {BATCH.glucose.median() + 60:.0f}"
    assert finding.summary.startswith(f"glucose is higher (median {medians})")
    assert finding.summary.endswith(
        f"{len(finding.unusual)} rows are unlike the reference rows, where 4 would be usual"
    )
    assert (finding.columns, finding.size_word) == (("glucose",), "large")
    assert finding.comparisons[0].column == "glucose"


@pytest.mark.parametrize(
    ("changed", "sentence"),
    [
        ({"glucose": BATCH.glucose.mask(FIRST_40)}, r"glucose is blank in 20% of rows \(reference 0%\)"),
        (
            {"glucose": BATCH.glucose.mask(FIRST_40, 123.5)},
            r"glucose is 123.5 in 20% of rows \(reference 0%\)",
        ),
        ({"glucose": BATCH.glucose.round(-1)}, r"glucose takes fewer distinct values \(\d+ in 200 rows"),
        ({"height": (170 + 2 * (BATCH.height - 170)).round(1)}, "height varies more"),
        ({"ward": BATCH.ward.mask(FIRST_40, "west")}, r"ward is “west” in 20% of rows \(reference 0%\)"),
        ({"weight": BATCH.weight * 2.2}, r"weight is about 2.2 times as large \(median"),
        (
            {"weight": BATCH.weight.to_numpy()[::-1]},
            r"\w+ relates differently to \w+ \(rank correlation \S+ to \S+\); ",
        ),
        ({"class": BATCH["class"].mask(FIRST_40, "cured")}, r".*a new class makes up 20% of rows"),
        ({"class": BATCH["class"].to_numpy()[::-1]}, "the labels follow the columns less closely"),
    ],
)
def test_each_fault_is_named(check, changed, sentence):
    finding = check(BATCH.assign(**changed))
    assert finding.verdict == "shifted"
    assert re.match(sentence, finding.summary), finding.summary


def test_one_rare_new_category_is_only_a_notice(check):
    finding = check(BATCH.assign(ward=BATCH.ward.mask(BATCH.index == 0, "west")))
    assert finding.verdict == "no shift found"
    assert any("west" in notice for notice in finding.notices)


@pytest.mark.parametrize("n_rows", [5, 200])
def test_a_lost_column_always_means_shifted(check, n_rows):
    missing = check(BATCH[:n_rows].drop(columns="weight"))
    emptied = check(BATCH[:n_rows].assign(weight=np.nan))
    assert (missing.summary, emptied.summary) == ("weight is missing from the batch", "weight has no values")
    for finding in adjust([missing, emptied], alpha=1e-300):
        assert (finding.verdict, finding.columns) == ("shifted", ("weight",))


def test_too_few_rows_on_either_side(check, tmp_path):
    for finding in (check(BATCH[:9]), checker(tmp_path, BATCH[:29])(REFERENCE)):
        assert (finding.verdict, finding.p_value, len(finding.unusual)) == ("too few rows", None, 0)
    assert check(BATCH[:10]).p_value is not None


def test_expanded_ellipsoids_point_at_table_rows(check):
    ill = BATCH["class"] == "ill"
    finding = check(BATCH.assign(glucose=BATCH.glucose + 60 * ill))
    assert finding.expanded
    for class_id, members, batch_rows in finding.expanded:
        assert class_id == 0
        assert set(REFERENCE["class"].iloc[members]) == {"ill"}
        assert ill.iloc[batch_rows].mean() > 0.8
    assert any("KS distance" in sentence for sentence in finding.evidence)


def test_a_table_without_labels(tmp_path):
    check = checker(tmp_path, REFERENCE[["glucose", "height", "weight"]])
    finding = check(BATCH.assign(height=BATCH.height + 20))
    assert (finding.columns, finding.expanded[0][0]) == (("height",), 0)


def test_benjamini_hochberg_decides_the_verdicts(check):
    shifted = check(BATCH.assign(height=BATCH.height + 9))
    raw = [0.04, 0.001, 0.9, 0.012, 0.3]
    findings = [unreadable("bad.csv", "not a table"), *(replace(shifted, p_value=p) for p in raw)]
    bad, *tested = adjust(findings, 0.05)
    assert (bad.verdict, bad.summary, bad.adjusted_p_value) == ("unreadable", "not a table", None)
    assert [finding.p_value for finding in tested] == raw
    assert [finding.adjusted_p_value for finding in tested] == pytest.approx(false_discovery_control(raw))
    assert [finding.verdict == "shifted" for finding in tested] == [False, True, False, True, False]
    assert (tested[0].columns, tested[1].columns) == ((), ("height",))
    assert adjust(tested[:1], 0.05)[0].summary == shifted.summary


def test_one_batch_is_flagged_among_thousands(check):
    shifted, clean = check(BATCH.assign(weight=(BATCH.weight + 3.5).round(1))), check(BATCH)
    verdicts = [finding.verdict for finding in adjust([shifted, *[clean] * 5000], 0.05)]
    assert verdicts == ["shifted", *["no shift found"] * 5000]


def test_the_slow_libraries_stay_unloaded():
    code = (
        "import sys, ellipsa.analysis.pipeline; sys.exit(bool({'sklearn', 'scipy.stats'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_an_ignored_column_is_only_a_notice(check):
    finding = check(BATCH.assign(site="York"))
    assert finding.verdict == "no shift found"
    assert any("York" in notice for notice in finding.notices)


def test_a_card_is_a_headline_and_at_most_three_lines(check):
    finding = check(
        BATCH.assign(glucose=BATCH.glucose + 60, height=BATCH.height + 20, ward="west", weight=1.0)
    )
    assert len(finding.lines) == 3
    assert finding.summary == "; ".join([finding.headline, *finding.lines])
    assert finding.size == max(finding.column_sizes.values()) > finding.usual_size


def test_a_surcharge_is_blamed_on_the_total(tmp_path):
    def rides(n, seed, surcharge):
        rng = np.random.default_rng(seed)
        fare, tip, tolls = rng.gamma(4, 3, n), rng.gamma(2, 1, n), 5.0 * (rng.random(n) < 0.1)
        total = fare + tip + tolls + surcharge + rng.normal(0, 0.3, n)
        columns = {
            "tolls": tolls,
            "fare": fare,
            "total": total,
            "tip": tip,
            "class": rng.choice(["a", "b"], n),
        }
        return pd.DataFrame(columns).round(4)

    finding = checker(tmp_path, rides(2000, 0, 3))(rides(200, 1, 2.5))
    assert finding.columns == ("total",)
    assert re.fullmatch(r"total is about 0\.[45]\d? lower than the other columns suggest", finding.headline)


def scored(frame):
    chance = (1 / (1 + np.exp((125 - frame.glucose) / 5))).round(3)
    return frame.assign(prediction=np.where(chance > 0.5, "ill", "well"))


def test_a_model_that_begins_to_answer_one_class_is_a_shift(tmp_path):
    check = checker(tmp_path, scored(REFERENCE))
    assert check(scored(BATCH)).verdict == check(BATCH).verdict == "no shift found"
    finding = check(BATCH.drop(columns="class").assign(prediction="well"))
    assert finding.columns[0] == "prediction"
    assert finding.headline.startswith("prediction is “well” in 100% of rows")


def days(first, last):
    """Each day has its own level. The rows are in no order, so only the date tells."""
    rng = np.random.default_rng(first)
    date = pd.Timestamp("2023-12-01") + pd.to_timedelta(np.repeat(np.arange(first, last), 60), "D")
    level = np.repeat(rng.normal(size=(last - first, 2)), 60, axis=0)
    speed, visits = (np.array([50, 200]) + 5 * (level + rng.normal(size=level.shape))).T.round(1)
    frame = pd.DataFrame(
        {"date": date, "month": date.month, "year": date.year, "speed": speed, "visits": visits}
    )
    return frame.sample(frac=1, random_state=0)


def test_days_are_judged_against_the_references_days(tmp_path):
    check = checker(tmp_path, days(0, 40))
    findings = [check(days(day, day + 1)) for day in range(70, 80)]
    assert sum(finding.within_usual for finding in findings) >= 7
    assert findings[0].lines == ("Judged against 40 stretches of the reference, in the order of date",)
    assert set(findings[0].column_sizes) == {"speed", "visits"}

    day = days(80, 81)
    faulty = adjust([check(day.assign(speed=day.speed * 3.6)), *findings * 10], 0.05)
    assert [finding.verdict == "shifted" for finding in faulty] == [True, *[False] * 100]
    assert re.match(r"speed is about [34]\S* times as large", faulty[0].headline)


def test_too_few_stretches_still_show_a_gross_fault(tmp_path):
    check, month = checker(tmp_path, days(0, 40)), days(40, 70)
    clean = check(month)
    assert clean.verdict == "no shift found"
    assert clean.basis.endswith("a reference of 14,400 rows or batches of 300 would help")
    assert check(month.assign(visits=month.visits / 10)).columns == ("visits",)


def sites(first, last):
    rng, site = np.random.default_rng(first), np.repeat(np.arange(first, last), 80)
    values = 50 + rng.normal(size=(last - first, 2))[site - first] + rng.normal(size=(len(site), 2))
    columns = {"site": [f"S{i * 37 % 101}" for i in site], "speed": values[:, 0], "visits": values[:, 1]}
    return pd.DataFrame({**columns, "class": rng.choice(["a", "b"], len(site))}).round(2)


def test_a_new_site_is_judged_against_the_references_sites(tmp_path):
    check, site = checker(tmp_path, sites(0, 12)), sites(20, 21)
    assert check(site).within_usual
    assert check(site.assign(speed=site.speed * 1.6)).columns == ("speed",)
    mixed = sites(0, 12).sample(200, random_state=0)
    finding = check(mixed.assign(speed=mixed.speed + 0.6))
    assert (finding.columns, finding.basis) == (("speed",), "")
