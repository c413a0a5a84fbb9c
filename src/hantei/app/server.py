"""A server on this computer alone, which leaves nothing behind."""

import _thread
import contextlib
import gc
import importlib
import logging
import os
import secrets
import signal
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from flask import Flask
from waitress.server import create_server

from hantei.app.guards import guard
from hantei.app.screens import create_app
from hantei.app.uploads import MOST_BYTES, Uploads
from hantei.errors import InputError
from hantei.presentation.view import Language

_LOOPBACK = "127.0.0.1"
_THREADS = 8
# What the first result would otherwise wait for.
_LOADED_AHEAD = (
    "scipy.special",
    "hantei.api",
    "hantei.files.reader",
    "hantei.presentation.figures.catalogue",
)


class Server(NamedTuple):
    url: str
    app: Flask
    listener: socket.socket

    def run(self, *, opens_browser: bool) -> None:
        """Until Ctrl+C, a signal to end, or the button that quits."""
        gc.set_threshold(50_000)  # Unlike a command, it runs long enough to pile up garbage.
        logging.getLogger("waitress").setLevel(logging.ERROR)
        for name in _LOADED_AHEAD:
            importlib.import_module(name)
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=[self.url], daemon=True).start()
        create_server(
            self.app, sockets=[self.listener], threads=_THREADS, max_request_body_size=MOST_BYTES
        ).run()


@contextlib.contextmanager
def serving(port: int, lang: Language | None) -> Iterator[Server]:
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError("port", port=port, detail=os.strerror(error.errno or 0)) from None
    # A closed terminal, too, ends it in a way that deletes the uploads.
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    folder = tempfile.TemporaryDirectory(prefix="hantei-", ignore_cleanup_errors=True)
    with listener, folder, contextlib.suppress(KeyboardInterrupt):
        token, port = secrets.token_urlsafe(32), listener.getsockname()[1]
        app = create_app(Uploads(Path(folder.name)), lang, stop=_thread.interrupt_main)
        guard(app, token, port)
        yield Server(f"http://{_LOOPBACK}:{port}/?token={token}", app, listener)
