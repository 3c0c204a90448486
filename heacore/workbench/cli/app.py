"""Start the dashboard in a process of its own, so that heacore never imports Streamlit."""

import os
import signal
import subprocess
import sys
from pathlib import Path


def serve(port: int | None) -> None:
    package = Path(__file__).parents[2]
    script = next(path for path in (package / "_app" / "app.py", package.parent / "app.py") if path.exists())
    flags = ["--server.port", str(port)] if port else []
    if os.environ.get("BROWSER"):  # Without a screen, Streamlit would assume that there is none.
        os.environ.setdefault("STREAMLIT_SERVER_HEADLESS", "false")
    with subprocess.Popen([sys.executable, "-m", "streamlit", "run", str(script), *flags]) as server:
        signal.signal(signal.SIGTERM, lambda *_: server.terminate())
        sys.exit(server.wait())
