"""Weak spots: rules under which the model's error is higher than elsewhere."""

from ellipsa.analysis.contract import Kind, RowColumn
from ellipsa.analysis.findings.model import MODEL
from ellipsa.analysis.steps import several_classes

from .spots import WeakSpots, weak_spots

WEAK_SPOTS: Kind[WeakSpots] = Kind(
    name="weak_spots",
    title="Finding weak spots",
    heading="Weak spots",
    noun="weak spot",
    about="A weak spot is a rule under which the model's error is higher than elsewhere. It can be mended if "
    "a correction from the same columns does clearly better on held-out rows. Each p-value allows for the "
    "search.",
    compute=lambda inputs, progress: weak_spots(inputs[MODEL], inputs.settings, progress),
    needs=(MODEL,),
    settings=("alpha", "seed"),
    applies=several_classes,
    keys={"weak_spots": ()},
    columns=(RowColumn("weak_spot", "The first weak spot whose rule the row meets.", of="reference"),),
    panel="always",
)
