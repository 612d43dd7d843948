"""The one model whose errors all findings speak of: the user's if the file has it, else the built-in one."""

from ellipsa.algorithms.common.progress import Progress
from ellipsa.analysis.steps import Inputs, Step, several_classes
from ellipsa.data.errors import InputError

from .built_in import BuiltInModel, fit_built_in
from .judged import Model, given_scores


def _judge(inputs: Inputs, progress: Progress) -> Model:
    if not (scores := given_scores(inputs.dataset)):
        return Model(inputs.dataset, inputs[BUILT_IN].scores, inputs[BUILT_IN])
    model = Model(inputs.dataset, scores)
    if not len(model.judged):
        raise InputError("No row has both a label and a prediction. Choose no prediction, or another label.")
    return model


BUILT_IN: Step[BuiltInModel] = Step(
    title="Training a model",
    compute=lambda inputs, progress: fit_built_in(inputs.dataset, inputs.settings.seed, progress),
    settings=("seed",),
    applies=several_classes,
)
MODEL: Step[Model] = Step(
    title="Judging the model",
    compute=_judge,
    needs=lambda dataset: (BUILT_IN,) if dataset.predicted is None else (),
    applies=several_classes,
)
