"""HEA Workbench: navigation only. Start it with `heacore app` or `streamlit run app.py`."""

import os
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files
from pathlib import Path

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route
from streamlit import net_util

ROOT = Path(__file__).parent
PAGES = {
    "what_if": "What if",
    "design": "Design",
    "data": "Data",
    "train": "Train",
    "phase": "Phase",
    "adaptation": "Adaptation",
    "explain": "Explain",
    "runs": "Runs",
}

if str(ROOT) not in sys.path:
    sys.path.insert(0, str(ROOT))

# Small matrices gain nothing from BLAS threads, which would spin against the browser's for a core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# Faced with a foreign origin, Streamlit would ask an outside host for this machine's address.
net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


def main() -> None:
    st.set_page_config(page_icon=str(ROOT / "assets" / "icon.svg"), layout="wide")
    st.logo(str(ROOT / "assets" / "logo.svg"), size="large")
    pages = [st.Page(ROOT / "pages" / f"{name}.py", title=title) for name, title in PAGES.items()]
    st.navigation(pages, position="top").run()


def plotly_script(request: Request) -> FileResponse:
    return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"))


async def gestures(request: Request) -> Response:
    """Pass the sliders' gestures to their session's editor."""
    from pages._ui.composition import AlloyEditor

    message = await request.json()
    if not (editor := AlloyEditor.open.get(message["token"])):
        return Response(status_code=404)
    return JSONResponse(await run_in_threadpool(editor.reply, message["gestures"]))


@asynccontextmanager
async def open_browser(app: st.App) -> AsyncIterator[None]:
    """Streamlit leaves this out under st.App."""
    if not st.get_option("server.headless"):
        address = f"http://127.0.0.1:{st.get_option('server.port')}"
        threading.Timer(0.5, webbrowser.open, [address]).start()
    yield


ROUTES = [Route("/vendor/plotly.min.js", plotly_script), Route("/gestures", gestures, methods=["POST"])]

# Without st.App, a deep link to a freshly started server would skip this file.
app = st.App(main, routes=ROUTES, lifespan=open_browser)

if __name__ == "__main__":
    main()
