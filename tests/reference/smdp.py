"""SMDP, slowly and literally."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def bag_distance(a, b, distance):
    if distance == "virtual":
        return np.linalg.norm((a - a[0]).mean(axis=0) - (b - a[0]).mean(axis=0))
    gaps = cdist(a, b)
    nearest = np.concatenate([gaps.min(axis=1), gaps.min(axis=0)])
    return {"average": np.mean, "maximum": np.max, "minimum": np.min}[distance](nearest)


def bag_matrix(first, second, distance):
    return np.array([[bag_distance(a, b, distance) for b in second] for a in first])


def representatives(matrix, r, u, kernel):
    dc = r * matrix.max()
    rho = (np.exp(-((matrix / dc) ** 2)) if kernel == "gaussian" else matrix < dc).sum(axis=1)
    order = np.argsort(-rho, kind="stable")
    product = np.full(len(matrix), np.inf)
    for place, bag in enumerate(order[1:], 1):
        product[bag] = rho[bag] * matrix[bag, order[:place]].min()
    return np.argsort(-product, kind="stable")[: max(1, int(round(u * len(matrix), 9)))]


def predict(training, y, vectors, classifier, k=3, C=10):
    if classifier == "svm":
        return make_pipeline(StandardScaler(), SVC(C=C)).fit(training, y).predict(vectors)
    nearest = np.argsort(cdist(vectors, training), axis=1, kind="stable")[:, :k]
    return np.array([max(votes, key=votes.count) for votes in y[nearest].tolist()])


def held_out(matrix, y, fold, per_fold, r, u, kernel, **classifier):
    """Each labelled bag's class when its fold is held out. Unlabelled bags are in fold −1."""
    predicted = np.full(len(y), -1)
    for number in range(fold.max() + 1):
        test, training = fold == number, (fold != number) & (fold >= 0)
        pool = np.flatnonzero(~test if per_fold else np.ones(len(y)))
        vectors = matrix[:, pool[representatives(matrix[np.ix_(pool, pool)], r, u, kernel)]]
        predicted[test] = predict(vectors[training], y[training], vectors[test], **classifier)
    return predicted


def random_bags(count=45, classes=3, seed=0, width=4):
    """Bags of one to six instances, of which the first hints at the class."""
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(count) % classes)
    bags = [random.normal(size=(random.integers(1, 7), width)) for _ in y]
    for bag, label in zip(bags, y, strict=True):
        bag[0, label % width] += 3
    return bags, y
