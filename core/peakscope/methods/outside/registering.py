"""`register`: a scikit-learn clusterer or a plain function becomes a method."""

import hashlib
import inspect
import math
import re
import secrets
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from importlib.machinery import SourceFileLoader
from numbers import Integral, Real
from pathlib import Path
from types import ModuleType
from typing import Any

from peakscope.data.dataset import Kind
from peakscope.methods.contract import Method, Result
from peakscope.methods.outside.clusterer import Clusterer
from peakscope.methods.parameters import Choice, Number, Parameter, Switch
from peakscope.methods.registry import add_method, reserved_keys
from peakscope.methods.spaces import Reliance
from peakscope.runtime.arrays import Floats

_LOG_SCALE_FROM = 50  # A range whose ends differ by this factor gets a logarithmic slider.
_USUAL_COUNTS = (2, 20)

SEED = Number(
    name="random_state",
    label="Seed",
    effect="Another seed makes other random choices.",
    default=0,
    high=2**32 - 1,
    whole=True,
    span=lambda *_: (0, 99),
)


def register(
    estimator_or_function: Any,
    key: str,
    parameters: Mapping[str, Any] | Iterable[Parameter] = (),
    *,
    title: str | None = None,
) -> Method[Result]:
    """Make a method of your own known to every page and command of this process.

    Parameters
    ----------
    estimator_or_function : a scikit-learn clusterer, or `function(X, **settings)`
        It gives one label a row; negative labels are noise.
    key : str
        Its name in commands, scenes and experiments: lower-case letters, digits, _ and -.
    parameters : dict
        For each keyword to vary: `(low, high)` for a slider, of whole numbers if both are;
        a list of words for a menu; or `bool` for a switch. Defaults are the clusterer's own.
        A `random_state` or `seed` keyword gets a slider without being listed.
    title : str, optional
        Its name on screen; by default the key.

    Examples
    --------
    >>> def halves(X, column=0):
    ...     return X[:, column] > X[:, column].mean()
    >>> method = register(halves, "halves", {"column": (0, 3)})
    >>> method.parameter("column").default
    0
    """
    model = _instance(estimator_or_function)
    method = _method_of(model, key, parameters, title or key)
    add_method(method, _fingerprint(model, _defaults(model)))
    return method


def as_methods(given: Iterable[Any]) -> list[Method[Any]]:
    """Methods as they are; clusterers and functions under their names, without listing them.

    Those have no ranges, so only their `n_clusters` and seed get a slider.
    """
    given = [each if isinstance(each, Method) else _instance(each) for each in given]
    taken = reserved_keys() | {each.key for each in given if isinstance(each, Method)}
    methods = []
    for model in given:
        if isinstance(model, Method):
            methods.append(model)
            continue
        name = getattr(model, "__name__", type(model).__name__).strip("<>")
        key = stem = re.sub(r"^[^a-z]+|[^a-z0-9_]", "", name.lower()) or "method"
        title, number = name, 1
        while key in taken:
            number += 1
            key, title = f"{stem}-{number}", f"{name} ({number})"
        taken.add(key)
        ranges = {"n_clusters": _USUAL_COUNTS} if "n_clusters" in _defaults(model) else {}
        methods.append(_method_of(model, key, ranges, title))
    return methods


def _instance(model: Any) -> Any:
    model = model() if inspect.isclass(model) else model
    if not (_is_estimator(model) or callable(model)):
        raise ValueError(f"A method must be a clusterer or a function; got {model!r:.60}.")
    return model


def _is_estimator(model: Any) -> bool:
    return hasattr(model, "fit") or hasattr(model, "fit_predict")


def _defaults(model: Any) -> dict[str, Any]:
    if not _is_estimator(model):
        return _keywords(model)
    return dict(model.get_params() if hasattr(model, "get_params") else vars(model))


def _seeds_of_steps(defaults: Mapping[str, Any]) -> list[str]:
    """Those that a pipeline's steps leave to chance. One seed stands for them all."""
    return [n for n, seed in defaults.items() if n.endswith(f"__{SEED.name}") and seed is None]


def _method_of(
    model: Any, key: str, parameters: Mapping[str, Any] | Iterable[Parameter], title: str
) -> Method[Result]:
    defaults = _defaults(model)
    described = _described(parameters, defaults)
    if _seeds_of_steps(defaults):
        defaults.setdefault(SEED.name, None)
    for name in {"random_state", "seed"} & defaults.keys() - {p.name for p in described}:
        own = defaults[name]
        described.append(replace(SEED, name=name, default=own if isinstance(own, int) else 0))
    summary = (inspect.getdoc(model) or "A method of your own.").split("\n\n")[0]
    clusterer = Clusterer(title, partial(_fitted, model) if _is_estimator(model) else model)
    return as_method(clusterer, key, " ".join(summary.split()), tuple(described))


def as_method(
    clusterer: Clusterer,
    key: str,
    summary: str,
    parameters: tuple[Parameter, ...],
    kinds: tuple[Kind, ...] = ("points",),
    relies_on: Reliance = "coordinates",
    full_name: str = "",
    use_when: str = "",
) -> Method[Result]:
    return Method(
        key=key,
        title=clusterer.title,
        summary=summary,
        full_name=full_name,
        use_when=use_when,
        kinds=kinds,
        parameters=parameters,
        compute=clusterer.compute,
        relies_on=relies_on,
    )


def run_plugin(path: Path) -> None:
    """Run a file that registers methods. It can import the modules that lie beside it."""
    import cloudpickle

    if not path.is_file():
        raise ValueError(f"There is no plug-in file {path}.")
    module = ModuleType(f"peakscope_plugin_{path.stem}")
    module.__file__ = str(path.resolve())
    sys.modules[module.__name__] = module
    sys.path.append(str(path.resolve().parent))
    cloudpickle.register_pickle_by_value(module)  # Other processes need not have the file.
    try:
        loader = SourceFileLoader(module.__name__, module.__file__)
        exec(loader.source_to_code(path.read_bytes(), module.__file__), vars(module))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == module.__file__]
        place = f"{path}, line {lines[-1]}" if lines else path
        raise ValueError(f"The plug-in {place}: {type(error).__name__}: {error}") from None


def _fitted(model: Any, X: Floats, /, **settings: Any) -> Any:
    from sklearn.base import clone

    fresh = clone(model, safe=False)
    if hasattr(fresh, "set_params"):
        own = _defaults(fresh)
        seed = settings.get(SEED.name) if SEED.name in own else settings.pop(SEED.name, None)
        fresh.set_params(**dict.fromkeys(_seeds_of_steps(own), seed) | settings)
    else:
        vars(fresh).update(settings)
    return fresh.fit_predict(X) if hasattr(fresh, "fit_predict") else fresh.fit(X)


def _keywords(function: Callable[..., Any]) -> dict[str, Any]:
    """The defaults of all but the first parameter; `**more` takes any name."""
    return {
        "**" if keyword.kind is keyword.VAR_KEYWORD else name: keyword.default
        for name, keyword in list(inspect.signature(function).parameters.items())[1:]
    }


def _described(
    parameters: Mapping[str, Any] | Iterable[Parameter], defaults: Mapping[str, Any]
) -> list[Parameter]:
    if not isinstance(parameters, Mapping):
        return list(parameters)
    if "**" not in defaults and (unknown := [name for name in parameters if name not in defaults]):
        known = ", ".join(defaults) or "none"
        raise ValueError(f"The method has no parameter {unknown[0]!r}. It has: {known}.")
    return [
        _parameter(name, values, defaults.get(name, inspect.Parameter.empty))
        for name, values in parameters.items()
    ]


def _parameter(name: str, values: Any, default: Any) -> Parameter:
    """Without a default of its own, a parameter starts in the middle of its range."""
    label = "Clusters" if name == "n_clusters" else name
    shared: dict[str, Any] = {"name": name, "label": label, "effect": f"The method's {name}."}
    options: list[Any] = (
        [False, True] if values is bool else list(values) if _is_list(values) else []
    )
    if options and all(isinstance(option, bool) for option in options):
        return Switch(default=default is True, **shared)
    if options and all(isinstance(option, str) for option in options):
        first = default if default in options else options[0]
        return Choice(options=tuple(options), default=first, **shared)
    if len(options) < 2 or not all(isinstance(x, Real) and math.isfinite(x) for x in options):
        raise ValueError(
            f"Give {name} a range such as (1, 20), a list of words, or bool; got {values!r:.60}."
        )
    low, high = min(options), max(options)
    is_log = low > 0 and high >= _LOG_SCALE_FROM * low
    whole = all(isinstance(end, Integral) for end in options) and not isinstance(default, float)
    if default is not None and not isinstance(default, Real):
        middle = math.sqrt(low * high) if is_log else (low + high) / 2
        default = round(middle) if whole else float(f"{middle:.3g}")
    ends = [low, high] if default is None else [low, high, default]
    return Number(
        default=default,
        span=lambda *_: (low, high),
        low=min(0, *ends),
        whole=whole,
        scale="log" if is_log else "linear",
        **shared,
    )


def _is_list(values: Any) -> bool:
    return isinstance(values, Iterable) and not isinstance(values, str | Mapping)


def _fingerprint(model: Any, defaults: Mapping[str, Any]) -> str:
    """Changes with the method's code and fixed settings; always, if its source cannot be read."""
    try:
        defined = model if inspect.isfunction(model) else type(model)
        source = Path(inspect.getfile(defined)).read_bytes()
    except (TypeError, OSError):
        return secrets.token_hex(8)
    captured = inspect.getclosurevars(model).nonlocals if inspect.isfunction(model) else {}
    described = repr((defined.__qualname__, defaults, captured)).encode()
    return hashlib.sha256(source + described).hexdigest()
