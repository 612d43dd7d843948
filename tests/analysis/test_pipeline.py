from dataclasses import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from ellipsa.algorithms.common.progress import Cancelled
from ellipsa.analysis import sources
from ellipsa.analysis.editing import exclusion
from ellipsa.analysis.findings import batches, clusters, partitions
from ellipsa.analysis.findings.batches import BATCHES
from ellipsa.analysis.findings.clusters import CLUSTERS
from ellipsa.analysis.findings.disjuncts import DISJUNCTS, SEARCH
from ellipsa.analysis.findings.partitions import PARTITIONS
from ellipsa.analysis.pipeline import USUAL, analyse, run
from ellipsa.analysis.steps import Step
from ellipsa.data.errors import InputError
from ellipsa.project.project import Project, Source, Split
from ellipsa.project.settings import Settings


def test_the_rows_come_first_and_each_result_as_it_is_ready(tour_files):
    steps = list(run(Project((Source(tour_files[0]),)), USUAL, lambda *_: None))
    assert steps[0].regions == ()
    partitioned = next(step for step in steps if step.regions)
    assert partitioned.get(DISJUNCTS) is None
    assert partitioned.regions is steps[-1].regions
    assert None not in (steps[-1].get(DISJUNCTS), steps[-1].get(CLUSTERS), steps[-1].batches)


def test_reuse_gives_what_a_fresh_run_gives(tour):
    project = replace(tour.project, settings=Settings(max_impurities=2, index="PC"))
    reused, fresh = analyse(project, previous=tour), analyse(project)
    assert (reused.dataset, reused[SEARCH], reused.batches) == (tour.dataset, tour[SEARCH], tour.batches)
    assert [len(r.rows) for r in reused.regions] == [len(r.rows) for r in fresh.regions]
    assert len(reused.regions) > len(tour.regions)
    assert [b.p_value for b in reused.batches] == [b.p_value for b in fresh.batches]
    assert [c.n_clusters for c in reused[CLUSTERS].classes] == [c.n_clusters for c in fresh[CLUSTERS].classes]


def test_a_batch_that_changed_on_disk_is_checked_again(tour_files):
    first = analyse(Project((Source(tour_files[0]),), (Source(tour_files[1]),)))
    tour_files[1].write_bytes(tour_files[5].read_bytes())
    second = analyse(first.project.with_batches(Source(tour_files[1])), previous=first)
    assert [a.batches[0].verdict for a in (first, second)] == ["no shift found", "shifted"]


@pytest.mark.parametrize("reader", ["read_table", "read_batch"])
def test_a_file_that_changes_as_it_is_read_is_refused(tour_files, monkeypatch, reader):
    read = getattr(sources, reader)

    def read_then_change(path, *arguments):
        table = read(path, *arguments)
        path.write_bytes(tour_files[5].read_bytes())
        return table

    monkeypatch.setattr(sources, reader, read_then_change)
    try:
        said = (
            analyse(Project((Source(tour_files[0]),), (Source(tour_files[1]),)), [BATCHES]).batches[0].summary
        )
    except InputError as error:
        said = str(error)
    assert "changed while it was being analysed" in said


def test_the_callers_blas_threads_are_given_back(tour_files):
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        analyse(Project((Source(tour_files[0]),)), ())
        assert threadpool_info() == before


def test_one_methods_failure_leaves_the_others(tour_files, monkeypatch):
    monkeypatch.setattr(clusters, "sweep_classes", lambda *_: 1 / 0)
    analysis = analyse(Project((Source(tour_files[0]),)))
    assert "Finding clusters failed: division by zero" in analysis.notices
    assert analysis[DISJUNCTS].found


def test_a_failure_is_told_once_and_explains_the_results_that_it_cost(tour_files, monkeypatch):
    monkeypatch.setattr(partitions, "partition_rows", lambda *_, **__: 1 / 0)
    analysis = analyse(Project((Source(tour_files[0]),)))
    assert analysis.failed == (analysis.failures[DISJUNCTS],) == ("Partitioning failed: division by zero",)
    assert analysis[CLUSTERS].classes


def test_shift_is_told_without_an_estimate_that_failed_and_gains_it_later(tour_files, monkeypatch):
    project = Project((Source(tour_files[0]),), (Source(tour_files[-1]),))
    with monkeypatch.context() as patch:
        patch.setattr(batches, "fit_gauge", lambda *_: 1 / 0)
        first = analyse(project, [BATCHES])
    assert first.failed == ("Checking batches failed: division by zero",)
    assert first.batches[0].verdict == "shifted"
    assert analyse(project, [BATCHES], previous=first)[BATCHES].gauge


@pytest.mark.parametrize("stage", ["Reading the file", "Partitioning", "Finding small disjuncts"])
def test_each_stage_can_be_cancelled(tour_files, stage):
    titles = set()

    def report(title, _):
        titles.add(title)
        if stage in titles:
            raise Cancelled

    with pytest.raises(Cancelled):
        analyse(Project((Source(tour_files[0]),)), report=report)


def test_the_splitting_column_is_no_feature(write_table):
    rng = np.random.default_rng(0)
    week = np.repeat([1, 2, 3, 4], 100)
    path = write_table({"week": week, "x": rng.normal(3 * (week == 4)), "z": rng.normal(size=400)})
    analysis = analyse(Project((Source(path),)).with_reference_split(Split("week"), 2))
    assert analysis.dataset.roles["week"] == "ignored"
    assert [batch.verdict for batch in analysis.batches] == ["no shift found", "shifted"]


def test_parts_of_a_file_keep_their_row_numbers_in_the_reference(write_table):
    rng = np.random.default_rng(0)
    path = write_table({"site": np.tile(["a", "b", "c"], 40), "x": rng.normal(size=120)})
    table = analyse(Project((Source(path),)).with_reference_split(Split("site"), 2), ()).dataset.table
    assert table.name == "table.csv (2 parts)"
    assert table.row_numbers.tolist() == [*range(2, 122, 3), *range(3, 122, 3)]


def test_an_edit_keeps_its_rows_when_another_part_joins_the_reference(write_table):
    path = write_table({"site": np.repeat(["a", "b", "c"], 20), "x": np.arange(60) ** 1.5})
    added = Source(write_table({"site": "d", "x": -1 - np.arange(20) ** 1.5}, "later.csv"))
    reference = (Source(path, Split("site"), first_parts=1), added)
    before = analyse(Project(reference), ())
    edit = exclusion(before.dataset, before.reference_hashes, np.arange(20, 40))
    after = analyse(Project((*reference, Source(path, Split("site"), 1)), edits=(edit,)), ())
    assert after.dataset.table.column("x").values == pytest.approx(np.arange(40) ** 1.5)


def test_a_file_joins_the_reference_with_its_columns_matched_as_a_batch(write_table):
    x = np.arange(50) ** 1.5 % 7
    first = write_table({"Leaf size": x, "class": ["a", "b"] * 25})
    added = write_table({"CLASS": ["B"] * 10, "leaf_size": x[:10] + 0.5}, "later.csv")
    dataset = analyse(Project((Source(first), Source(added))), ()).dataset
    assert dataset.table.column("Leaf size").values[50:] == pytest.approx(x[:10] + 0.5)
    assert dataset.y[50:].tolist() == [1] * 10
    assert "The rows of later.csv are numbered 52 to 61 here." in dataset.notices


@pytest.mark.parametrize(("extra", "label"), [({}, None), ({"CHURN": ["no", "yes"] * 20}, "CHURN")])
def test_a_batch_as_the_reference_keeps_the_label_or_has_none(write_table, extra, label):
    columns = {"x": np.arange(40) ** 1.5 % 7, "plan": ["a", "a", "b", "b"] * 10}
    first, later = write_table(columns | {"churn": ["no", "yes"] * 20}), write_table(extra | columns, "b.csv")
    analysis = analyse(Project((Source(first),), (Source(later),)))
    assert analyse(analysis.project_with_reference(0, analysis.project), ()).dataset.label == label


def test_noise_in_many_columns_is_not_said_to_lie_apart(write_table):
    noise = np.random.default_rng(0).normal(size=(60, 20))
    path = write_table({f"x{i}": values for i, values in enumerate(noise)} | {"class": ["a", "b"] * 10})
    assert "Much overlap" in analyse(Project((Source(path),)), [PARTITIONS]).overview


def test_a_step_cannot_read_what_it_did_not_declare(tour):
    setting = Step(title="Peeking", compute=lambda inputs, _: inputs.settings.alpha, settings=("seed",))
    result = Step(title="Peeking", compute=lambda inputs, _: inputs[SEARCH])
    assert analyse(tour.project, [setting, result], previous=tour).failures.keys() == {setting, result}


def test_a_change_outdates_the_steps_that_read_it_and_those_built_on_them(tour):
    base = Step(title="Base", compute=lambda inputs, _: [inputs.settings.alpha], settings=("alpha",))
    built = Step(title="Built", compute=lambda inputs, _: inputs[base] * 2, needs=(base,))
    first = analyse(tour.project, [built], previous=tour)
    reseeded = analyse(replace(tour.project, settings=Settings(seed=1)), [built], previous=first)
    stricter = analyse(replace(tour.project, settings=Settings(alpha=0.01)), [built], previous=first)
    assert reseeded[built] is first[built]
    assert stricter[built] == [0.01, 0.01]
