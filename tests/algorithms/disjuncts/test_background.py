from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax

from ellipsa.algorithms.common.progress import silent
from ellipsa.algorithms.disjuncts.background.leave_out import OneVsRest
from ellipsa.algorithms.disjuncts.background.logistic import fit_logistic

GROUP = np.arange(12)


def fitted(n_classes):
    """Noisy linear labels, and a group of class 1 deep in class 0 that the last feature can learn."""
    rng = np.random.default_rng(n_classes)
    X = rng.normal(size=(600, 4))
    weights = rng.normal(size=(4, n_classes))
    X[GROUP] = 0.4 * (weights[:, 0] - weights[:, 1]) + 0.2 * rng.normal(size=(len(GROUP), 4))
    y = (X @ weights + rng.gumbel(size=(600, n_classes))).argmax(axis=1)
    y[GROUP] = 1
    local = np.exp(-((X - X[GROUP].mean(axis=0)) ** 2).sum(axis=1))
    features = np.column_stack([np.ones(600), X, 2 * local]).astype(np.float32)
    return fit_logistic(features, np.array([0, 1, 1, 1, 1, 1]), y, n_classes, silent)


def objective(weights, model):
    weights = weights.reshape(model.weights.shape)
    own = softmax(model.features.astype(float) @ weights, axis=1)[np.arange(len(model.y)), model.y]
    floors = model.noise.floors.astype(float)
    return (
        model.penalties @ (weights**2).sum(axis=1) / 2
        - np.log(floors[model.y] + (1 - floors.sum()) * own).sum()
    )


def optimum(model):
    return minimize(objective, np.zeros(model.weights.size), args=(model,), method="L-BFGS-B", tol=1e-12)


@pytest.mark.parametrize("n_classes", [2, 3, 5])
def test_the_fit_reaches_scipys_optimum(n_classes):
    model = fitted(n_classes)
    best = optimum(model)
    assert objective(model.weights.astype(float), model) == pytest.approx(best.fun, abs=0.05)
    expected = softmax(model.features @ best.x.reshape(model.weights.shape), axis=1)
    assert softmax(model.features @ model.weights, axis=1) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_leaving_a_group_out_matches_a_fit_without_it(n_classes):
    model, rows = fitted(n_classes), np.arange(600)

    def log_odds(weights):
        own = softmax(model.features[GROUP] @ weights.reshape(model.weights.shape), axis=1)[:, 1]
        return np.log(own / (1 - own))

    without = replace(model, features=model.features[len(GROUP) :], y=model.y[len(GROUP) :])
    true_change = (log_odds(optimum(without).x) - log_odds(model.weights)).mean()
    binary = OneVsRest(model.against_the_rest(1, rows, softmax(model.scores(model.features), axis=0)), rows)
    refitted, one_step = (
        (model.features[GROUP] @ step).mean()
        for step in (binary.refitted_step(GROUP, silent), binary.newton_step(GROUP))
    )
    assert true_change < -0.5
    assert refitted == pytest.approx(true_change, rel=0.2)
    assert one_step == pytest.approx(true_change, rel=0.5)
