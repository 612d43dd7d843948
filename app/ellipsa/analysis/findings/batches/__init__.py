"""Whether later batches have shifted from the reference, how, and whether it matters."""

from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.analysis.batch_files import BATCH_FILES
from ellipsa.analysis.contract import Kind, RowColumn
from ellipsa.analysis.findings.clusters import UNUSUALNESS_COLUMN
from ellipsa.analysis.findings.model import BUILT_IN, MODEL
from ellipsa.analysis.steps import Inputs, Step, several_classes

from .checked import CheckedBatches
from .finding import BatchFinding, unreadable
from .gauge import Gauge, fit_gauge
from .monitor import fit_monitor
from .performance import Performance


def _check(inputs: Inputs, progress: Progress) -> CheckedBatches:
    monitor, gauge, files = inputs[MONITOR], inputs.results.get(GAUGE), inputs[BATCH_FILES].batches
    earlier, known = inputs.earlier, {}
    if earlier and earlier.monitor is monitor and earlier.gauge is gauge:
        known = {one.batch: (one, did) for one, did in zip(earlier.alone, earlier.performances, strict=True)}
    checked: list[tuple[BatchFinding, Performance | None]] = []
    for done, (source, batch) in enumerate(files.items()):
        step = part(progress, done / len(files), (done + 1) / len(files))
        if isinstance(batch, str):
            checked.append((unreadable(source.path.name, batch), None))
        elif batch in known:
            checked.append(known[batch])
        else:
            finding = monitor.check(batch, part(step, 0, 0.6))
            tested = finding.p_value is not None
            did = gauge.read(batch, part(step, 0.6, 1)) if gauge and tested else None
            unusual = len(finding.unusual), finding.expected_unusual, batch.table.n_rows
            checked.append((finding, did and did.allowing_for(*unusual)))
    return CheckedBatches(monitor, gauge, tuple(one for one, _ in checked), tuple(did for _, did in checked))


def _gauge(inputs: Inputs, progress: Progress) -> Gauge:
    return fit_gauge(
        inputs[MODEL], inputs[BUILT_IN], inputs[MONITOR].stretches, inputs.settings.seed, progress
    )


MONITOR = Step(
    title="Checking batches",
    compute=lambda inputs, progress: fit_monitor(inputs.dataset, inputs.settings, progress),
    settings=("alpha", "seed"),
)
GAUGE = Step(
    title="Checking batches",
    compute=_gauge,
    needs=(MONITOR, MODEL, BUILT_IN),
    settings=("seed",),
    applies=several_classes,
)
BATCHES = Kind(
    name="batches",
    title="Checking batches",
    heading="Batches",
    question="Have later batches changed?",
    about="Each batch is tested against the reference. Those that cost the model most come first.",
    compute=_check,
    needs=(BATCH_FILES, MONITOR, GAUGE),
    optional=(GAUGE,),
    applies=BATCH_FILES.applies,
    keys={"batches": ()},
    columns=(RowColumn("unusualness", UNUSUALNESS_COLUMN, of="batch"),),
)
