"""The what-if page's alloy editor: a formula box and sliders that stay in step with the address."""

from collections.abc import Callable

import streamlit as st

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.elements import SYMBOLS
from heacore.chemistry.formulas import Amounts, parse_formula
from heacore.design.recipe import from_percent, rebalance, to_percent
from heacore.errors import InputError
from pages._ui.components import sliders
from pages._ui.display import UNLABELLED, plain, select

EXAMPLES = {
    "Al0.5CoCrFeNi": "Al0.5CoCrFeNi, near the FCC limit",
    "CoCrFeMnNi": "CoCrFeMnNi, Cantor's alloy",
    "AlCoCrFeNi2.1": "AlCoCrFeNi2.1, eutectic",
    "MoNbTaW": "MoNbTaW, refractory",
    "HfNbTaTiZr": "HfNbTaTiZr, Senkov's alloy",
    "V35Ti35Fe15Cr10Zr5": "V35Ti35Fe15Cr10Zr5, reduced activation",
    "Zr41.2Ti13.8Cu12.5Ni10Be22.5": "Vitreloy 1, a bulk glass",
}
ADDED_PERCENT = 5.0

state = st.session_state


def _load(text: str) -> None:
    try:
        state.atomic = {symbol: 100 * x for symbol, x in parse_formula(text).items()}
    except InputError as error:
        state.formula_error = str(error)
    else:
        state.formula_error, state.locked = "", set()
    state.formula_text = text


def _percent() -> Amounts:
    return to_percent(from_percent(state.atomic, "at%"), state.get("basis") or "at%")


def _store(percent: Amounts) -> None:
    alloy = from_percent(percent, state.get("basis") or "at%")
    state.atomic, state.formula_text, state.formula_error = to_percent(alloy, "at%"), alloy.formulas(4)[0], ""


def _set(percent: Amounts, symbol: str, value: float) -> Amounts:
    """Adding or removing an element must move the others, even if they are all locked."""
    return rebalance(percent, symbol, value, () if state.locked >= set(percent) - {symbol} else state.locked)


def _add() -> None:
    if symbol := state.added:
        _store(_set(_percent() | {symbol: 0}, symbol, ADDED_PERCENT))
    state.added = None


def _remove(symbol: str) -> None:
    state.locked -= {symbol}
    _store({s: x for s, x in _set(_percent(), symbol, 0).items() if s != symbol})


def _pick_example() -> None:
    if state.example:
        _load(state.example)
    state.example = None


def _gesture(action: str, symbol: str, value: float) -> None:
    if symbol not in state.atomic:
        return
    if action == "set":
        _store(rebalance(_percent(), symbol, value, state.locked))
    elif action == "lock":
        state.locked ^= {symbol}
    elif len(state.atomic) > 1:
        _remove(symbol)


def _menu(title: str, names: dict[str, str], key: str, action: Callable[[], None]) -> None:
    select(title, names, index=None, key=key, on_change=action, placeholder=title, **UNLABELLED)


def alloy_editor() -> Alloys:
    if "atomic" not in state:
        _load(next(iter(EXAMPLES)))
    if (linked := st.query_params.get("alloy")) and linked != state.get("address"):
        _load(linked)
    state.formula = state.formula_text
    hint = "Such as Al0.5CoCrFeNi, (CoCrNi)94Al3Ti3 or V-4Cr-4Ti (wt%)."
    st.text_input("Alloy", key="formula", on_change=lambda: _load(state.formula), help=hint)
    alloy = from_percent(state.atomic, "at%")
    reading = " · ".join(f"{symbol} {x:.3g}" for symbol, x in state.atomic.items() if x)
    if state.formula_error:
        st.error(plain(f"{state.formula_error} The page still shows the last alloy that was read."))
    st.caption(f"Read as {reading} at%")
    _menu("Pick an example", EXAMPLES, "example", _pick_example)
    st.segmented_control(
        "Sliders in", ("at%", "wt%"), default="at%", required=True, key="basis", **UNLABELLED
    )
    rows = [{"symbol": s, "percent": x, "locked": s in state.locked} for s, x in _percent().items()]
    sliders(rows, _gesture)
    _menu("Add an element", {s: s for s in sorted(SYMBOLS - set(state.atomic))}, "added", _add)
    state.address = alloy.formulas()[0]
    if linked != state.address:
        st.query_params["alloy"] = state.address
    return alloy
