"""`reportgen edit`: a form for a spec, served to the user's own browser."""

import secrets
import webbrowser
from pathlib import Path
from threading import Thread

import waitress

from reportgen import limits
from reportgen.errors import InputError, Problem

from .app import create_app
from .spec_file import SpecFile

_LOOPBACK = "127.0.0.1"


def serve(spec: Path, port: int, open_browser: bool) -> None:
    """Serves the form until Ctrl-C. Port 0 is any free one."""
    file = SpecFile(spec)
    file.read()
    token = secrets.token_urlsafe(32)
    try:
        server = waitress.create_server(
            create_app(file, token), host=_LOOPBACK, port=port, max_request_body_size=4 * limits.SPEC_BYTES
        )
    except (OSError, OverflowError, ValueError) as error:
        raise InputError(Problem(f"port {port} cannot be used: {error}", "Leave out --port.")) from None
    address = f"http://{_LOOPBACK}:{server.effective_port}/{token}/"
    print(f"Editing {spec} at {address}\nPress Ctrl-C to stop.", flush=True)
    if open_browser:
        # A browser that runs in the terminal would not return.
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.run()
