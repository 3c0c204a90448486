"""Controls whose values `state` keeps. Pages use these, and never Streamlit's own."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import streamlit as st

from pages._ui import state
from pages._ui.messages import input_errors, plain

T = TypeVar("T")
Number = TypeVar("Number", int, float)
Options = Mapping[str, str] | Iterable[str]  # Labels by id, or ids that are their own labels.
UNLABELLED: dict[str, Any] = {"label_visibility": "collapsed"}


def _bound(key: str, value: T, keep: Callable[[T], None], variant: object = None) -> dict[str, Any]:
    """Return the arguments that make a widget show `value` and `keep` its changes.

    A new `variant` makes a new widget, as the browser knows a choice only by its label.
    """
    widget = f"{state.current_page()} {key} {hash(repr(variant))}"
    if widget not in st.session_state or st.session_state[widget] != value:
        st.session_state[widget] = value
    return {"key": widget, "on_change": lambda: keep(st.session_state[widget])}


def _labels(options: Options) -> dict[str, str]:
    """Number any labels that are alike, which Streamlit would take for one option."""
    labels = dict(options) if isinstance(options, Mapping) else {option: option for option in options}
    seen: Counter[str] = Counter()
    for option, label in reversed(labels.items()):
        seen[label] += 1
        labels[option] = label if seen[label] == 1 else f"{label} ({seen[label]})"
    return labels


def _chosen(key: str, labels: Mapping[str, str], default: str | None) -> str:
    default = next(iter(labels), "") if default is None else default
    choice = state.recall_one(key, default)
    return choice if choice in labels else default


def choose(
    title: str,
    options: Options,
    key: str,
    default: str | None = None,
    *,
    look: str = "menu",
    place: str = "",
    **more: Any,
) -> str:
    """Return the chosen id: by default the first. If the default is "", so is no choice.

    Args:
        look: "menu", "radio" or "toggle".
        place: Tells apart several controls for one choice.
    """
    labels = _labels(options)
    choice = _chosen(key, labels, default)
    index = list(labels).index(choice) if choice and default != "" else None
    more |= _bound(key, choice or None, lambda new: state.remember(key, new or ""), (labels, place))
    if look == "menu":
        st.selectbox(title, labels, index, format_func=labels.__getitem__, **more)
    elif look == "radio":
        st.radio(title, labels, index, format_func=lambda option: plain(labels[option]), **more)
    else:
        st.segmented_control(title, labels, required=True, format_func=lambda o: plain(labels[o]), **more)
    return choice


def choose_many(
    title: str, options: Options, key: str, default: Sequence[str] = (), **more: Any
) -> list[str]:
    """Return the chosen ids. One that is no longer on offer stays chosen, so that no limit just vanishes."""
    chosen = list(dict.fromkeys(default if (kept := state.recall(key)) is None else kept))
    labels = _labels(options)
    more |= _bound(key, chosen, lambda new: state.remember(key, *new), labels)
    labels |= {option: f"{option} (not on offer)" for option in chosen if option not in labels}
    st.multiselect(title, labels, format_func=lambda option: labels.get(option, option), **more)
    return chosen


def _numbers(key: str, kind: type[Number], low: float, high: float) -> list[Number] | None:
    """Return the kept numbers; None if there are none, or a link holds something else."""
    if (texts := state.recall(key)) is None:
        return None
    with suppress(ValueError):
        if all(low <= kind(text) <= high for text in texts):
            return [kind(text) for text in texts]
    st.warning(plain(f"The address gives {key} as {', '.join(texts)}, which cannot be used."))
    return None


def _keep_numbers(key: str, numbers: Iterable[float | None]) -> None:
    state.remember(key, *(f"{number:.12g}" for number in numbers if number is not None))


def kept_number(key: str, default: Number, low: Number, high: Number) -> Number:
    return (_numbers(key, type(default), low, high) or [default])[0]


def number(title: str, key: str, default: Number, low: Number, high: Number, **more: Any) -> Number:
    value = kept_number(key, default, low, high)
    st.number_input(
        title, low, high, value, **more, **_bound(key, value, lambda new: _keep_numbers(key, [new]))
    )
    return value


def optional_number(title: str, key: str, default: float | None = None, **more: Any) -> float | None:
    """Return a number, or None if the box is blank."""
    kept = _numbers(key, float, -1e300, 1e300)
    value = default if kept is None else next(iter(kept), None)
    more |= _bound(key, value, lambda new: _keep_numbers(key, [new]))
    st.number_input(title, value=None, format="%g", **more)
    return value


def span(
    title: str, key: str, default: tuple[Number, Number], low: Number, high: Number, **more: Any
) -> tuple[Number, Number]:
    kept = _numbers(key, type(low), low, high) or default
    value = min(kept), max(kept)
    st.slider(title, low, high, default, **more, **_bound(key, value, lambda new: _keep_numbers(key, new)))
    return value


def text(title: str, key: str, default: str = "", *, lines: int = 1, **more: Any) -> str:
    value = state.recall_one(key, default)
    more |= _bound(key, value, lambda new: state.remember(key, new))
    if lines == 1:
        st.text_input(title, **more)
    else:
        st.text_area(title, height=26 * lines + 22, **more)
    return value


def check(title: str, key: str, default: bool = False, **more: Any) -> bool:
    value = state.recall_one(key, "yes" if default else "no") == "yes"
    st.checkbox(title, **more, **_bound(key, value, lambda new: state.remember(key, "yes" if new else "no")))
    return value


def tabs(views: Mapping[str, Callable[[], None]], key: str = "tab") -> None:
    """Show tabs, computing only the one that is open."""
    names = {plain(name): name for name in views}
    current = _chosen(key, dict.fromkeys(views, ""), None)
    bound = _bound(key, plain(current), lambda new: state.remember(key, names[new]), names)
    with st.tabs(list(names), **bound)[list(views).index(current)], input_errors():
        views[current]()
