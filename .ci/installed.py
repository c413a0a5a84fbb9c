"""python installed.py inspection.csv: try the report, the documents and the app of an install."""

import subprocess
import sys
import tempfile
import urllib.request
from importlib.resources import files
from pathlib import Path

HANTEI = Path(sys.executable).with_name("hantei")
MISS_RATE = "見逃し率"


def try_outputs(table, folder):
    names = ["report.html", "roc.png", "report.xlsx", "report.docx", "report.tex"]
    outputs = [part for name in names for part in ("-o", folder / name)]
    command = [HANTEI, "report", table, "--lang", "ja", *outputs, "--errors", folder / "wrong.xlsx"]
    assert MISS_RATE in subprocess.check_output(command, encoding="utf-8")
    assert all((folder / name).stat().st_size for name in [*names, "wrong.xlsx"])
    assert "font/woff" in (folder / "report.html").read_text("utf-8")


def try_app():
    with subprocess.Popen(
        [HANTEI, "app", "--no-browser"], stdout=subprocess.PIPE, text=True
    ) as app:
        try:
            url = app.stdout.readline().strip().replace("/?", "/report?file=inspection&lang=ja&")
            direct = urllib.request.ProxyHandler({})
            browser = urllib.request.build_opener(direct, urllib.request.HTTPCookieProcessor())
            assert "22.4%" in browser.open(url, timeout=60).read().decode()
        finally:
            app.terminate()


if __name__ == "__main__":
    assert (files("hantei") / "py.typed").is_file()
    with tempfile.TemporaryDirectory() as folder:
        try_outputs(sys.argv[1], Path(folder))
    try_app()
