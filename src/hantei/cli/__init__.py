"""The `hantei` command."""

import gc
import io
import os
import sys


class _WithoutPandas:
    """PyArrow imports pandas wherever it finds it, which takes longer than a small report."""

    def find_spec(self, fullname: str, path: object, target: object = None) -> None:
        if fullname == "pandas":
            raise ModuleNotFoundError(name=fullname)


def _has_address_limit() -> bool:
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


def main() -> None:
    if sys.stderr is None:  # It was closed, and libraries count on one.
        sys.stderr = io.StringIO()
    # BLAS is hardly used, and its idle threads would spin on the cores that read and count.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The command only saves figures. A notebook may have named a backend that is not installed.
    os.environ["MPLBACKEND"] = "agg"
    if _has_address_limit():  # As on many clusters. Arrow's own allocator reserves gigabytes.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    sys.meta_path.insert(0, _WithoutPandas())
    # Imports make many lasting objects, and collecting among them is a fifth of a short run.
    gc.set_threshold(1_000_000)
    from hantei.cli.commands import app
    from hantei.cli.console import guarding_exit_status

    try:
        with guarding_exit_status():
            # hantei expands the globs among its files itself. Other arguments may hold a * too.
            app(prog_name="hantei", windows_expand_args=False)
    finally:
        gc.freeze()
