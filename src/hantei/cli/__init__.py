"""The `hantei` command."""

import gc
import os


def main() -> None:
    # BLAS is hardly used, and its idle threads would spin on the cores that read and count.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many lasting objects, and collecting among them is a fifth of a short run.
    gc.set_threshold(1_000_000)
    from hantei.cli.commands import app

    try:
        app(prog_name="hantei")
    finally:
        gc.freeze()
