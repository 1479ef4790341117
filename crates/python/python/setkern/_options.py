"""Estimators' parameters as the options of the Rust pipeline."""

import inspect
import textwrap
from typing import Any, TypeVar

from sklearn.base import BaseEstimator

from ._setkern import option_help

Options = dict[str, Any]
_Class = TypeVar("_Class", bound=type)

# `lambda` is a keyword, and scikit-learn takes a trailing underscore for a fitted attribute.
_RENAMED = {"lam": "lambda"}
_HELP = {name: (text, choices) for name, text, choices in option_help()}


def renamed(parameter: str) -> str:
    """Return the name of the option that a parameter sets."""
    return _RENAMED.get(parameter, parameter)


def _own(estimator: type) -> dict[str, str]:
    """Map those of an estimator's parameters that are options to the options' names."""
    names = inspect.signature(estimator).parameters
    return {name: renamed(name) for name in names if name != "kernel" and renamed(name) in _HELP}


def options_of(estimator: BaseEstimator) -> Options:
    """Return the options that an estimator's own parameters set."""
    return {option: getattr(estimator, name) for name, option in _own(type(estimator)).items()}


def parameters_for(estimator: type, options: Options) -> dict[str, Any]:
    """Return those of `options` that an estimator class takes, under its names for them."""
    return {name: options.get(option) for name, option in _own(estimator).items()}


def documented(estimator: _Class) -> _Class:
    """Describe the options in the docstring with the Rust side's words, defaults included."""
    text = inspect.cleandoc(estimator.__doc__ or "")
    lines = [text] if "Parameters\n---" in text else [text, "", "Parameters", "----------"]
    for name, option in _own(estimator).items():
        sentence, choices = _HELP[option]
        lines.append(f"{name} : {{{', '.join(map(repr, choices))}}}" if choices else name)
        lines.append(textwrap.indent(textwrap.fill(f"{sentence}.", 92), "    "))
    estimator.__doc__ = "\n".join(lines)
    return estimator
