import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import oracles
import pytest
from oracles import ROOT

import hantei

EXAMPLE = ROOT / "examples/inspection.csv"
COMMAND = [sys.executable, "-m", "hantei"]
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def run(*arguments, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], env=os.environ | (env or {}), timeout=120, **options
    )


def test_a_matrix_needs_to_be_told_what_its_rows_are(cli):
    options = ["counts", "--matrix", "50,3;4,43", "--labels", "cat,dog", "--format", "json"]
    assert cli(*options).status == 2
    assert cli(*options, "--rows", "truth").data["confusion"] == [[50, 3], [4, 43]]
    assert cli(*options, "--rows", "predicted", "--positive", "cat").data["metrics"]["recall"][
        "fraction"
    ] == [50, 54]


@pytest.mark.parametrize(
    "options",
    [
        ["--tp", 1],
        ["--matrix", "1,2;3", "--rows", "truth"],
        ["--tp", -1, "--fp", 0, "--fn", 0, "--tn", 0],
        ["--tp", 0, "--fp", 0, "--fn", 0, "--tn", 0],
    ],
)
def test_bad_counts_exit_2(cli, options):
    result = cli("counts", *options)
    assert (result.status, result.out) == (2, "") and result.err


def test_a_failed_requirement_exits_1_after_the_whole_report(cli, tmp_path):
    failed = cli(
        "report",
        EXAMPLE,
        "--require",
        "recall>=0.7",
        "--require",
        "recall.low>=0.7",
        "-o",
        tmp_path / "report.json",
    )
    assert failed.status == 1
    assert (
        failed.out.startswith(cli("report", EXAMPLE).out)
        and "NOT MET: recall.low>=0.7" in failed.out
    )
    assert '"passed": false' in (tmp_path / "report.json").read_text("utf-8")
    assert cli("report", EXAMPLE, "--require", "recall>=0.7").status == 0
    assert cli("report", EXAMPLE, "--require", "recal>=0.7").status == 2


def test_version_help_and_completion():
    assert run("--version").stdout.decode().strip() == f"hantei {hantei.__version__}"
    assert b"hantei threshold scores.csv" in run("threshold", "--help").stdout
    completed = run(
        env={
            "_HANTEI_COMPLETE": "complete_bash",
            "COMP_WORDS": "hantei report --thr",
            "COMP_CWORD": "2",
        }
    )
    assert completed.stdout.split() == [b"--threshold"]


@pytest.mark.parametrize("encoding", ["cp932", "cp1252", "ascii"])
def test_an_older_console_still_gets_the_report(encoding):
    result = run("threshold", EXAMPLE, env={"PYTHONIOENCODING": encoding})
    assert (result.returncode, result.stderr) == (0, b"") and b">= T" in result.stdout
    assert (
        "不良品"
        in run(
            "report", EXAMPLE, "--format", "json", env={"PYTHONIOENCODING": encoding}
        ).stdout.decode()
    )


@posix
def test_a_closed_pipe_is_quiet_and_a_full_one_is_named():
    reader, writer = os.pipe()
    os.close(reader)
    closed = run("report", EXAMPLE, stdout=writer)
    assert (closed.returncode, closed.stderr) == (141, b"")
    full = run("report", EXAMPLE, stdout=os.open("/dev/full", os.O_WRONLY))
    assert (full.returncode, full.stderr) == (
        2,
        b"<stdout> cannot be written: No space left on device.\n",
    )


@posix
def test_a_write_that_fails_midway_leaves_the_earlier_file(tmp_path):
    import resource

    (path := tmp_path / "report.json").write_text("earlier")
    result = run(
        "report",
        EXAMPLE,
        "-o",
        path,
        env={"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
    )
    assert result.returncode == 2 and b"cannot be written" in result.stderr
    assert (path.read_text(), list(tmp_path.iterdir())) == ("earlier", [path])


@posix
def test_ctrl_c_stops_at_once_and_leaves_nothing(tmp_path):
    process = subprocess.Popen(
        [*COMMAND, "report", "-", "-o", tmp_path / "report.html"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    process.stdin.write(
        b"label,score\n" + b"1,0.5\n" * 100_000
    )  # Returns once the command is reading.
    time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    assert (process.wait(10), process.stderr.read(), list(tmp_path.iterdir())) == (130, b"", [])


@posix
def test_under_a_cap_on_memory_a_call_works_or_raises_memory_error():
    program = """
import resource, numpy as np, hantei
truth, score = np.arange(4_000_000) % 2, np.linspace(0, 1, 4_000_000)
hantei.evaluate([0, 1], y_score=[0.1, 0.9]).to_dict()
used = int(open("/proc/self/statm").read().split()[0]) * 4096
for room in (10, 2000):
    resource.setrlimit(resource.RLIMIT_AS, (used + room * 2**20, -1))
    try:
        print(round(hantei.evaluate(truth, y_score=score)["roc_auc"].value, 3))
    except MemoryError:
        print("no memory")
"""
    assert (
        subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
        == "no memory\n0.5\n"
    )


def test_calls_from_many_threads_do_not_disturb_each_other():
    def result(seed):
        truth, score = oracles.scored(320_000, seed)
        return hantei.evaluate(truth, y_score=score).to_dict()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(result, range(6))) == list(map(result, range(6)))
