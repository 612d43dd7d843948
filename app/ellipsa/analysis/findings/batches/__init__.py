"""Whether later batches have shifted from the reference, and how."""

from ellipsa.algorithms.common.progress import Progress, part
from ellipsa.analysis.batch_files import BATCH_FILES
from ellipsa.analysis.contract import Kind, RowColumn
from ellipsa.analysis.findings.clusters import UNUSUALNESS_COLUMN
from ellipsa.analysis.steps import Inputs, Step

from .checked import CheckedBatches
from .finding import adjust, unreadable
from .monitor import fit_monitor


def _check(inputs: Inputs, progress: Progress) -> CheckedBatches:
    monitor, files, earlier = inputs[MONITOR], inputs[BATCH_FILES].batches, inputs.earlier
    known = {test.batch: test for test in earlier.alone} if earlier and earlier.monitor is monitor else {}
    alone = [
        unreadable(source.path.name, batch)
        if isinstance(batch, str)
        else known.get(batch)
        or monitor.check(batch, part(progress, done / len(files), (done + 1) / len(files)))
        for done, (source, batch) in enumerate(files.items())
    ]
    return CheckedBatches(monitor, tuple(alone), adjust(alone, monitor.alpha))


MONITOR = Step(
    title="Checking batches",
    compute=lambda inputs, progress: fit_monitor(inputs.dataset, inputs.settings, progress),
    settings=("alpha", "seed"),
)
BATCHES = Kind(
    name="batches",
    title="Checking batches",
    heading="Batches",
    about="Each batch is tested against the reference. The adjusted p-value allows for testing several.",
    compute=_check,
    needs=(BATCH_FILES, MONITOR),
    applies=BATCH_FILES.applies,
    keys={"batches": ()},
    columns=(RowColumn("unusualness", UNUSUALNESS_COLUMN, of="batch"),),
)
