"""The `hantei` command."""

import os


def main() -> None:
    # BLAS is hardly used, and its idle threads would spin on the cores that read and count.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from hantei.cli.commands import app

    app(prog_name="hantei")
