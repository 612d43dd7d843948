"""OCClustE's accuracy, outlier ranking, acceptance rate, cluster counts and map, beside their targets."""

import numpy as np
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier, LocalOutlierFactor
from sklearn.svm import SVC, OneClassSVM

from ellipsa.algorithms import OCClustE, OCClustEClassifier
from ellipsa.algorithms.common.progress import silent
from ellipsa.algorithms.occluste.sweep import sweep_classes, sweep_clusters
from ellipsa.analysis.findings.clusters.areas import choose_clusters
from ellipsa.project.settings import Settings
from ellipsa.scene.membership_map import Subject, membership_map
from ellipsa.scene.planes import best_projection
from tests.benchmarks.common import MANY_CLASS_SETS, ONE_CLASS_SETS, few, load, parser, print_table, sized
from tests.benchmarks.occluste.paper import ACCURACY, encoded_folds, majority_class

MAP_SETS = ["banana", "iris", "pima", "vote", "chess", "magic", "mnist-1500", "letter", *MANY_CLASS_SETS]
SHAPES = ("round", "unequal", "stretched", "uniform")
TRIALS = sized(10, 1)


def print_with_mean(header, rows):
    rows = [*rows, ["mean", *np.mean([row[1:] for row in rows], axis=0)]]
    print_table(header, [[name, *(f"{value:.1f}" for value in values)] for name, *values in rows])


def accuracy(folder):
    print("Accuracy (%), 5x2. Target: a mean above the paper's best index and at least the SVC's.\n")
    rows = []
    for name in few(MANY_CLASS_SETS):
        scores = [
            [model.fit(X, y).score(new, truth) for model in (OCClustEClassifier(), SVC())]
            for X, y, new, truth in few(encoded_folds(load(folder, name)))
        ]
        rows.append([name, *100 * np.mean(scores, axis=0), ACCURACY[name]["AIC"]])
    print_with_mean(["data set", "OCClustE", "SVC", "paper (AIC)"], rows)


def one_class(folder):
    print(
        "AUC (%), 5x2. Targets: a mean above each rival, by 2 if possible; 85 to 95% of the class accepted.\n"
    )
    rows = []
    for name in few(ONE_CLASS_SETS):
        dataset = load(folder, name)
        target, scores = majority_class(dataset), []
        for X, y, new, truth in few(encoded_folds(dataset)):
            rivals = OneClassSVM(), IsolationForest(random_state=0), LocalOutlierFactor(novelty=True)
            models = [model.fit(X[y == target]) for model in (OCClustE(), *rivals)]
            areas = [roc_auc_score(truth == target, model.score_samples(new)) for model in models]
            scores.append([*areas, np.mean(models[0].predict(new[truth == target]) == 1)])
        rows.append([name, *100 * np.mean(scores, axis=0)])
    rivals = ["OneClassSVM", "IsolationForest", "LocalOutlierFactor"]
    print_with_mean(["data set", "OCClustE", *rivals, "accepted (%)"], rows)


def separated_clusters(random, count, columns, shape):
    """Clusters of 25 to 300 rows, with centres at least 7 standard deviations apart."""
    centers = random.normal(size=(1, columns))
    while len(centers) < count:
        candidate = random.normal(size=columns) * 14 / np.sqrt(columns)
        if np.linalg.norm(centers - candidate, axis=1).min() > 7:
            centers = np.vstack([centers, candidate])
    sizes = random.integers(25, 300, count if shape == "unequal" else 1) * np.ones(count, int)
    clusters = []
    for center, size in zip(centers, sizes, strict=True):
        rows = random.normal(size=(size, columns))
        if shape == "uniform":
            rows = random.uniform(-1.73, 1.73, rows.shape)
        elif shape == "unequal":
            rows *= random.uniform(0.4, 1)
        elif shape == "stretched":
            rotation = np.linalg.qr(random.normal(size=(columns, columns))).Q
            rows = rows * random.uniform(0.3, 1, columns) @ rotation
        clusters.append(center + rows)
    return np.vstack(clusters)


def cluster_counts(_):
    print(f"Trials of {TRIALS} in which the default rule finds the number of clusters. Target: 9 in 10.\n")
    random, rows = np.random.default_rng(0), []
    for columns in few([2, 20]):
        for shape in few(SHAPES):
            hits = [
                sum(
                    sweep_clusters(separated_clusters(random, count, columns, shape)).choice() == count
                    for _ in range(TRIALS)
                )
                for count in range(1, 7)
            ]
            rows.append([columns, shape, *hits])
    print_table(["columns", "clusters", *map(str, range(1, 7))], rows)


def map_agreement(folder):
    print("Rows (%) whose map colour is their own strongest class. Target: within 5 of a 15-row vote.\n")
    rows = []
    for name in few(MAP_SETS):
        dataset = load(folder, name)
        sweeps = sweep_classes(dataset.X, dataset.y, Settings().max_clusters, 0)
        clusters, projection = choose_clusters(dataset, sweeps, Settings()), best_projection(dataset, silent)
        sample = clusters.sample()
        picture = membership_map(clusters, sample, projection, Subject(), projection.frame)
        strongest = clusters.score(dataset.X).classes.argmax(axis=1)
        shown = np.array([-1 if (here := picture.at(*xy)) is None else here.argmax() for xy in projection.xy])
        vote = KNeighborsClassifier(15).fit(projection.xy, strongest).score(projection.xy, strongest)
        rows.append([name, 100 * np.mean(shown == strongest), 100 * vote, 100 * np.mean(shown < 0)])
    print_with_mean(["data set", "map", "vote, counting the row itself", "on a blank (a miss)"], rows)


PARTS = {"accuracy": accuracy, "one-class": one_class, "counts": cluster_counts, "map": map_agreement}

if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    arguments = options.parse_args()
    for part in arguments.only:
        PARTS[part](arguments.data)
