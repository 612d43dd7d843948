"""Probes from the model's view of held-out and batch rows, and from their labels."""

from collections.abc import Iterator

import numpy as np

from ellipsa.algorithms.common.arrays import Bools, Floats, Ints
from ellipsa.algorithms.shift.row_model.embedding import sum_by_source
from ellipsa.algorithms.shift.row_model.model import Measures, RowModel

from .probes import Aspect, Probes, soft_clip, standardised, tail_scores


def model_probes(model: RowModel, measures: Measures) -> Iterator[Probes]:
    sources, classes = model.embedding.sources, model.classifier.classes
    centred = standardised(measures.coordinates)
    for residuals in (measures.gradient, measures.residuals):
        offset = standardised(residuals)
        scatter, columns = sum_by_source(_apart_from(np.square(offset), np.square(centred)), sources)
        yield Probes(Aspect.OFFSET, offset, sources)
        yield Probes(Aspect.SCATTER, scatter, columns)
        yield Probes(Aspect.STRETCH, sum_by_source(soft_clip(offset * centred), sources)[0], columns)
    yield Probes(Aspect.NOVELTY, tail_scores(measures.outlyingness))
    yield Probes(Aspect.MISFIT, tail_scores(_misfit(measures)))
    yield Probes(Aspect.OCCUPANCY, measures.responsibilities)
    yield Probes(Aspect.LIKELY_CLASS, measures.posterior, details=classes)


def _apart_from(scores: Floats, cause: Floats) -> Floats:
    """What is left of (k, n) scores after regressing each on its row of `cause`."""
    cause = cause - cause.mean(axis=1, keepdims=True)
    slopes = np.vecdot(scores, cause) / (np.vecdot(cause, cause) + 1e-3 * cause.shape[1])
    return scores - slopes[:, None] * cause


def _misfit(measures: Measures) -> Floats:
    """Outlyingness that the single values do not explain: ordinary values in an unusual combination."""
    unexplained = _apart_from(measures.outlyingness, measures.marginal_surprisal[None])
    return standardised(unexplained).sum(axis=0, keepdims=True)


def class_probes(y: Ints) -> Iterator[Probes]:
    classes = np.unique(y)
    yield Probes(Aspect.CLASS, (y == classes[:, None]).astype(np.float32), details=classes)


def is_wrong(classes: Ints, posterior: Floats, y: Ints) -> Bools:
    return classes[posterior.argmax(axis=0)] != y


def accuracy_probes(classes: Ints, posterior: Floats, y: Ints) -> Iterator[Probes]:
    belief = np.sum(posterior, axis=0, where=y == classes[:, None])
    yield Probes(Aspect.ERROR, is_wrong(classes, posterior, y)[None].astype(np.float32))
    yield Probes(Aspect.LOSS, -np.log(belief[None] + 0.02))
