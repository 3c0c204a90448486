"""The browser components in `assets/`."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

ASSETS = Path(__file__).parents[2] / "assets"


@cache
def _source(name: str) -> str:
    return (ASSETS / f"{name}.js").read_text("utf-8")


def component(name: str) -> Callable[..., Any]:
    return st.components.v2.component(
        name, html=f"<div class='{name}'></div>", js=_source(name), isolate_styles=False
    )
