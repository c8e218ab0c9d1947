"""Density peaks, SMMP, spectral clustering, LGC and SMDP on numba kernels."""

from importlib import import_module
from typing import Any

# Names load on first use: scikit-learn takes longer to import than the app takes to draw.
_HOMES = {
    "DataError": "data.dataset",
    "Dataset": "data.dataset",
    "DensityPeaks": "methods.dp.estimator",
    "FeedbackSpectral": "methods.feedback.estimator",
    "LGC": "methods.lgc.estimator",
    "SMDP": "methods.smdp.estimator",
    "SMMP": "methods.smmp.estimator",
    "Spectral": "methods.spectral.estimator",
    "bag_distances": "methods.smdp.stages",
    "load": "data.loading",
    "suggest": "evaluation.suggest.suggestions",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
