"""What keeps the app private, against a server that the test started."""

import re
import signal
import subprocess
import sys

import psutil
import pytest
from running_app import EXAMPLES, running

ROWS = b"label,pred\n1,1\n0,0\n1,0\n"


def test_it_listens_on_loopback_alone_and_prints_its_address_first(app):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{40,}", app.url)
    sockets = [own for own in psutil.net_connections() if own.pid == app.process.pid]
    assert [tuple(own.laddr) for own in sockets if own.status == "LISTEN"] == [
        ("127.0.0.1", app.port)
    ]


@pytest.mark.parametrize(
    "path",
    [
        "/",
        "/report?file=inspection",
        "/report/html?file=inspection",
        "/static/app.js",
        "/font",
        "/progress",
        "/absent",
    ],
)
def test_every_request_needs_the_token(app, path):
    joiner = "&" if "?" in path else "?"
    refused = [
        app.ask(path, Cookie=""),
        app.ask(f"{path}{joiner}token=x", Cookie=f"hantei-{app.port}=x"),
    ]
    assert [(answer.status, answer.headers["Set-Cookie"]) for answer in refused] == [
        (403, None)
    ] * 2
    assert app.ask(path).status == (404 if path == "/absent" else 200)


def test_the_token_sets_a_cookie_that_scripts_and_other_sites_do_not_get(app):
    answer = app.ask(f"/?token={app.token}", Cookie="")
    assert answer.status == 200 and app.token not in answer.text
    assert {f"hantei-{app.port}={app.token}", "HttpOnly", "SameSite=Strict"} <= set(
        answer.headers["Set-Cookie"].split("; ")
    )


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://example.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec_Fetch_Site": "same-site"},
    ],
)
def test_another_host_or_origin_is_refused_even_with_the_cookie(app, header):
    before = list(app.temporary.rglob("*.csv"))
    assert [
        app.ask("/", **header).status,
        app.upload(ROWS, **header).status,
        app.ask("/quit", "POST", **header).status,
    ] == [403] * 3
    assert list(app.temporary.rglob("*.csv")) == before


def test_no_request_names_a_path_to_read_or_write(app, tmp_path):
    (tmp_path / "secret.csv").write_text("label,pred\nhidden,hidden\nother,hidden\n")
    secret, address = tmp_path / "secret.csv", app.address_of(ROWS)
    paths = [
        f"/report?file={secret}",
        f"{address}&files={secret}",
        f"{address}&truth_file={secret}&id=label",
        f"/static/{'../' * 20}{secret}",
    ]
    assert not any(
        "hidden"
        in re.sub(
            "<style>.*</style>|<script.*</script>|<[^>]*>", "", app.ask(path).text, flags=re.S
        )
        for path in paths
    )
    assert app.ask(f"{address}&output={tmp_path}/out.html&errors={tmp_path}/out.csv").status == 200
    assert list(tmp_path.iterdir()) == [secret]


@pytest.mark.parametrize(
    "name",
    [
        "../../up.csv",
        "C:\\\\Users\\\\me\\\\up.csv",
        "*.csv",
        "-",
        "..",
        "長" * 300 + ".csv",
        "<b>x.csv",
    ],
    ids=lambda name: name[:6],
)
def test_any_name_of_an_upload_stays_in_the_apps_folder(app, name):
    page = app.ask(app.address_of(ROWS, name)).text
    assert "Found 1 of 2" in page and "<b>x" not in page and str(app.temporary) not in page
    assert [path.name[:7] for path in app.temporary.iterdir()] == ["hantei-"]


def test_too_large_an_upload_is_refused_before_it_is_sent(app):
    assert app.ask("/report", "POST", Content_Length="2000000001").status == 413
    assert app.ask("/").status == 200


def test_nothing_is_loaded_from_the_network(app):
    answer = app.ask("/report?file=inspection")
    assert not re.search("https?://", answer.text + app.ask("/static/app.js").text)
    assert answer.headers["Content-Security-Policy"].startswith("default-src 'none'")


@pytest.mark.skipif(sys.platform == "win32", reason="signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGHUP", "button"])
def test_the_uploads_are_deleted_however_it_ends(tmp_path, how):
    with running(tmp_path) as app:
        app.upload(ROWS)
        (folder,) = tmp_path.iterdir()
        assert list(folder.rglob("rows.csv")) and folder.stat().st_mode & 0o077 == 0
        if how == "button":
            app.ask("/quit", "POST")
        else:
            app.process.send_signal(getattr(signal, how))
        assert app.process.wait(30) == 0
    assert list(tmp_path.iterdir()) == []


def test_a_port_that_is_taken_is_bad_input(app, cli):
    result = cli("app", "--no-browser", "--port", app.port)
    assert result.status == 2 and f"Port {app.port}" in result.err


def test_no_other_command_loads_the_web_framework():
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "hantei",
        "report",
        EXAMPLES / "breast_cancer.csv",
    ]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "hantei.jobs" in imports and not re.search("flask|waitress|werkzeug", imports)
