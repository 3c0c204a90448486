"""The what-if page's alloy editor: a formula box, sliders, and the views that follow them.

A Streamlit rerun is too slow to follow a drag, and drops input that comes during one. So gestures come by
a route of their own, whose reply redraws the live views. The page reruns when the user pauses.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from secrets import token_hex
from typing import Any, ClassVar, Self
from weakref import WeakValueDictionary

import streamlit as st
from plotly.io.json import to_json_plotly

from heacore.chemistry.alloys import Alloys
from heacore.chemistry.elements import SYMBOLS
from heacore.errors import InputError
from heacore.workbench.charts.chart import Chart
from heacore.workbench.mixture import Mixture
from pages._ui import state
from pages._ui.components import component
from pages._ui.controls import UNLABELLED, choose
from pages._ui.display import heading, ink, live_view

EXAMPLES = {
    "Al0.5CoCrFeNi": "Al0.5CoCrFeNi, near the FCC limit",
    "CoCrFeMnNi": "CoCrFeMnNi, Cantor's alloy",
    "AlCoCrFeNi2.1": "AlCoCrFeNi2.1, eutectic",
    "MoNbTaW": "MoNbTaW, refractory",
    "HfNbTaTiZr": "HfNbTaTiZr, Senkov's alloy",
    "V35Ti35Fe15Cr10Zr5": "V35Ti35Fe15Cr10Zr5, reduced activation",
    "Zr41.2Ti13.8Cu12.5Ni10Be22.5": "Vitreloy 1, a bulk glass",
}
FIRST = next(iter(EXAMPLES))
ADDED_PERCENT = 5.0


@dataclass(frozen=True)
class Draft:
    """The alloy at one moment. `formula` is for the address, and `typed` for the formula box."""

    mixture: Mixture
    formula: str = FIRST
    typed: str = FIRST
    error: str = ""
    version: int = field(default_factory=lambda: time.time_ns() // 1000, init=False)

    @cached_property
    def alloy(self) -> Alloys:
        return Alloys.parse(self.formula)

    def retyped(self, text: str) -> Self:
        try:
            return type(self)(Mixture.of(text, self.mixture.locked), text.strip(), text)
        except InputError as error:
            return replace(
                self, typed=text, error=f"{error} The page still shows the last alloy that was read."
            )

    def remixed(self, mixture: Mixture) -> Self:
        if mixture.atomic == self.mixture.atomic:
            return replace(self, mixture=mixture)
        return type(self)(mixture, mixture.formula(), mixture.formula(4))

    def after(self, basis: str, action: str, symbol: str, value: Any = None) -> Self:
        if action == "type":
            return self.retyped(value)
        if action != "add" and symbol not in self.mixture.atomic:
            return self
        if action == "lock":
            return self.remixed(self.mixture.with_lock(symbol, value))
        if action == "remove":
            return self.remixed(self.mixture.without(symbol, basis))
        return self.remixed(self.mixture.with_amount(symbol, value, basis))


class AlloyEditor:
    """One session's alloy. The browser finds it by a secret token."""

    open: ClassVar[WeakValueDictionary[str, "AlloyEditor"]] = WeakValueDictionary()

    def __init__(self) -> None:
        draft = Draft(Mixture.of(FIRST)).retyped(state.recall_one("alloy", FIRST, page="What if"))
        self.draft = draft.remixed(Mixture.of(draft.formula, state.recall("locked", page="What if") or ()))
        self.basis = "at%"
        self._views: dict[str, Callable[[Alloys], object]] = {}
        self._picks = 0
        self._lock = threading.Lock()
        self._token = token_hex(16)
        self.open[self._token] = self

    @classmethod
    def of_session(cls) -> "AlloyEditor":
        return state.held("alloy editor", cls)

    def apply(self, action: str, symbol: str, value: Any = None) -> None:
        with self._lock:
            self.draft = self.draft.after(self.basis, action, symbol, value)

    def reply(self, gestures: list[dict[str, Any]]) -> dict[str, Any]:
        """Apply the browser's gestures, and return what it should now show."""
        for gesture in gestures:
            self.apply(**gesture)
        draft = self.draft
        views = {}
        for key, view in dict(self._views).items():
            with suppress(InputError):  # The rerun will say why.
                views[key] = to_json_plotly(view(draft.alloy))
        return self._data(draft) | {"views": views}

    def _data(self, draft: Draft) -> dict[str, Any]:
        mixture = draft.mixture
        amounts = mixture.percent(self.basis)
        reading = " · ".join(f"{symbol}\u00a0{x:.3g}" for symbol, x in mixture.atomic.items() if x)
        return {
            "token": self._token,
            "version": draft.version,
            "formula": draft.typed,
            "rows": [{"symbol": s, "percent": x, "locked": s in mixture.locked} for s, x in amounts.items()],
            "reading": f"Read as {reading} at%",
            "error": draft.error,
            "remark": mixture.remark,
        }

    def _menu(self, title: str, names: dict[str, str], act: Callable[[str], None]) -> None:
        """Show a menu that acts on a choice, and is then replaced by an empty one."""
        key = f"{title} {self._picks}"

        def picked() -> None:
            if key.endswith(f" {self._picks}") and st.session_state[key]:
                self._picks += 1
                act(st.session_state[key])

        looks = {"format_func": names.__getitem__, "placeholder": title, **UNLABELLED}
        st.selectbox(title, names, None, key=key, on_change=picked, **looks)

    def show(self) -> Draft:
        """Show the controls, and return the alloy that this run of the page is about."""
        self._views = {}
        draft = self.draft
        sliders = st.container()
        self.basis = choose("Sliders in", ("at%", "wt%"), "basis", look="toggle", **UNLABELLED)
        with sliders:
            component("alloy_editor")(
                data=self._data(draft), key="alloy editor", on_moved_change=lambda: None
            )
        absent = {symbol: symbol for symbol in sorted(SYMBOLS - set(draft.mixture.atomic))}
        self._menu("Add an element", absent, lambda symbol: self.apply("add", symbol, ADDED_PERCENT))
        self._menu("Pick an example", EXAMPLES, lambda formula: self.apply("type", "", formula))
        state.link("alloy", draft.formula)
        state.link("locked", *sorted(draft.mixture.locked))
        return draft

    def _live(self, key: str, draft: Draft, shown: object, view: Callable[[Alloys], object]) -> None:
        self._views[key] = view
        component("live")(
            data={"key": key, "version": draft.version, "views": {key: to_json_plotly(shown)}}, key=key
        )

    def html(self, key: str, draft: Draft, write: Callable[[Alloys], str]) -> None:
        """Show HTML, already escaped, that follows the sliders."""
        self._live(key, draft, {"html": write(draft.alloy)}, lambda alloy: {"html": write(alloy)})

    def chart(self, key: str, draft: Draft, draw: Callable[[Alloys], Chart], height: int = 360) -> None:
        """Show a chart that follows the sliders."""
        figure = draw(draft.alloy)
        colour = ink()
        heading(figure, key)
        self._live(
            key,
            draft,
            live_view(figure, colour, height),
            lambda alloy: live_view(draw(alloy), colour, height),
        )
