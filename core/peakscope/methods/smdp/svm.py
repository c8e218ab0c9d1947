"""An RBF support vector machine on standardised vectors, one class against one.

It answers as scikit-learn's `make_pipeline(StandardScaler(), SVC(C=C))` does. Cross-validation
fits a hundred small machines for one move of a slider, where that pipeline's overhead would be
nearly all of the time.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.memory import require_memory
from peakscope.runtime.progress import report

_TOLERANCE = 1e-3
_STEPS_BETWEEN_REPORTS = 5000
_MOST_STEPS = 2_000_000
_LARGE = 1000


@dataclass(frozen=True, eq=False)
class Units:
    """Standardises vectors, and shrinks them so that the kernel is exp(−distance² / 2)."""

    mean: Floats
    factor: Floats

    @classmethod
    def of(cls, training: Floats) -> "Units":
        units = cls(np.zeros(training.shape[1]), np.zeros(training.shape[1]))
        _measure_columns(training, units.mean, units.factor)
        return units

    def apply(self, vectors: Floats) -> Floats:
        """The vectors, and two more columns that make `similarities` one product."""
        standard = np.empty((len(vectors), vectors.shape[1] + 2), np.float32)
        _standardise(vectors, self.mean, self.factor, standard)
        return standard


def similarities(first: Floats, second: Floats) -> Floats:
    """The kernel between rows from `Units.apply`, in single precision as libsvm keeps it."""
    swapped = second.copy()
    swapped[:, -2:] = second[:, :-3:-1]
    exponents = first @ swapped.T
    np.exp(exponents, out=exponents)
    return exponents


@dataclass(frozen=True, eq=False)
class Svm:
    """One column of `weights` (support, pairs) and one bias for each row of `pairs` of classes."""

    units: Units
    support: Floats
    pairs: Ints
    weights: Floats
    biases: Floats

    def predict(self, vectors: Floats) -> Ints:
        """The class that wins the most pairs; the lowest on a tie."""
        winners = np.where(self._outputs(vectors) > 0, self.pairs[:, 0], self.pairs[:, 1])
        if len(self.pairs) == 1:
            return winners[:, 0]
        return np.array([np.bincount(row).argmax() for row in winners])

    def margins(self, vectors: Floats) -> Floats:
        """(n, classes): each class's output against its strongest rival."""
        margins = np.full((self.pairs.max() + 1, len(vectors)), -np.inf)
        margins[self.pairs.ravel()] = np.inf
        outputs = self._outputs(vectors).T
        np.minimum.at(margins, self.pairs[:, 0], outputs)
        np.minimum.at(margins, self.pairs[:, 1], -outputs)
        return margins.T

    def _outputs(self, vectors: Floats) -> Floats:
        return similarities(self.units.apply(vectors), self.support) @ self.weights + self.biases


def fit(vectors: Floats, classes: Ints, C: float) -> Svm:
    if len(vectors) > _LARGE:
        require_memory(16 * len(vectors) ** 2, "An SVM on so many bags", "Choose knn.")
    units = Units.of(vectors)
    standard = units.apply(vectors)
    gram = similarities(standard, standard)
    present = np.flatnonzero(np.bincount(classes))
    pairs = list(combinations(present, 2))
    weights, biases = np.zeros((len(classes), len(pairs) or 1)), np.zeros(len(pairs) or 1)
    for column, (first, second) in enumerate(pairs):
        rows = np.flatnonzero((classes == first) | (classes == second))
        part = gram if len(pairs) == 1 else gram[np.ix_(rows, rows)]
        weights[rows, column], biases[column] = _solve(part, classes[rows] == first, C)
    return Svm(units, standard, np.array(pairs or [(present[0], present[0])]), weights, biases)


def _solve(gram: Floats, positive: Flags, C: float) -> tuple[Floats, float]:
    weights, errors, ceilings = np.zeros(len(gram)), 2.0 * positive - 1, float(C) * positive
    for _ in range(_MOST_STEPS // _STEPS_BETWEEN_REPORTS):
        bias, converged = _descend(gram, ceilings - C, ceilings, weights, errors)
        if converged:
            break
        report("Training the SVM", 0.5)
    return weights, bias


@kernel()
def _measure_columns(training: Floats, mean: Floats, factor: Floats) -> None:
    n, width = training.shape
    for i in range(n):
        for j in range(width):
            mean[j] += training[i, j]
    for j in range(width):
        mean[j] /= n
    for i in range(n):
        for j in range(width):
            factor[j] += (training[i, j] - mean[j]) ** 2
    varying = 0
    for j in range(width):
        spread = np.sqrt(factor[j] / n)
        factor[j] = 1 / spread if spread > 1e-13 * mean[j] else 0.0
        varying += factor[j] > 0
    for j in range(width):
        factor[j] *= np.sqrt(2 / max(varying, 1))


@kernel(fastmath={"reassoc"})
def _standardise(vectors: Floats, mean: Floats, factor: Floats, standard: Floats) -> None:
    width = len(mean)
    for i in range(len(vectors)):
        norm = 0.0
        for j in range(width):
            # Any vector this far out is unlike all others, and its square must not overflow.
            value = min(max((vectors[i, j] - mean[j]) * factor[j], -1e6), 1e6)
            standard[i, j] = value
            norm += value * value
        standard[i, width], standard[i, width + 1] = -norm / 2, 1


@kernel()
def _descend(
    gram: Floats, floors: Floats, ceilings: Floats, weights: Floats, errors: Floats
) -> tuple[float, bool]:
    """Sequential minimal optimisation with second-order pair selection (Fan, Chen & Lin, 2005).

    `weights` are the signed multipliers, and `errors` the targets less the unbiased outputs.
    """
    n, highest, lowest = len(weights), 0.0, 0.0
    for _ in range(_STEPS_BETWEEN_REPORTS):
        up, highest, lowest = 0, -np.inf, np.inf
        for t in range(n):
            rising = errors[t] if weights[t] < ceilings[t] else -np.inf
            lowest = min(lowest, errors[t] if weights[t] > floors[t] else np.inf)
            if rising > highest:
                up, highest = t, rising
        if highest - lowest < _TOLERANCE:
            break
        down, best_gain, best_curvature = 0, -1.0, 1.0
        for t in range(n):
            slope = highest - errors[t] if weights[t] > floors[t] else 0.0
            curvature = max(2.0 - 2.0 * gram[up, t], 1e-12)
            if slope * abs(slope) * best_curvature > best_gain * curvature:
                down, best_gain, best_curvature = t, slope * abs(slope), curvature
        room_up, room_down = ceilings[up] - weights[up], weights[down] - floors[down]
        step = min((highest - errors[down]) / best_curvature, room_up, room_down)
        weights[up] = ceilings[up] if step == room_up else weights[up] + step
        weights[down] = floors[down] if step == room_down else weights[down] - step
        for t in range(n):
            errors[t] -= step * (np.float64(gram[up, t]) - gram[down, t])
    return (highest + lowest) / 2, highest - lowest < _TOLERANCE
