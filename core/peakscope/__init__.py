"""Density peaks, SMMP, spectral clustering, LGC and SMDP on numba kernels."""

import lazy_loader

# The public names are listed in __init__.pyi, and each loads on first use: scikit-learn takes
# longer to import than the app takes to draw.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
