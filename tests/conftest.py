import contextlib
import json
import os
import shutil
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from hantei.cli.commands import app

os.environ["LC_ALL"] = "C.UTF-8"
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("EXAMPLES", "60")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def data(self):
        assert self.out, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def cli():
    def run(*arguments, stdin=None):
        result = CliRunner().invoke(
            app, list(map(str, arguments)), input=stdin, catch_exceptions=False
        )
        return Run(result.exit_code, result.stdout, result.stderr)

    return run


@pytest.fixture
def write(tmp_path):
    def write(content, name="rows.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def report(cli, write):
    """Run `hantei report` for its JSON, on a path or on the text of a file."""

    def run(source, *options):
        path = write(source) if isinstance(source, str | bytes) else source
        return cli("report", path, *options, "--format", "json")

    return run


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("no Chromium")
    with (
        api.sync_playwright() as driver,
        contextlib.closing(driver.chromium.launch(executable_path=path)) as browser,
    ):
        yield browser
