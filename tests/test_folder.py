"""`sweep` and `report` replace only what they wrote, and leave nothing behind."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from matplotlib.figure import Figure

DATA = Path(__file__).parent / "data"
TABLES = {"results.csv", "paging.csv", "pauses.csv", "utilisation.csv", "memory.csv", "sweep.json"}
EARLIER_PAGES = {
    "report.md": "# Time against memory\n\nSimulated by heapsim 0.3.0\n\n![Paging](paging.png)\n",
    "report.html": '<h1 id="time-against-memory">Time against memory</h1>\n'
    '<p>Simulated by heapsim 0.3.0</p><a href="paging.png">paging.png</a>',
}
TRACE = "".join(f"new {number} 200\nroot 0 {number}\n" for number in range(1, 50))


def sweep(heapsim, folder, **options):
    command = ["sweep", "-", "-o", folder, "--managers=lea", "--oracles=reach"]
    return heapsim(*command, input=TRACE, **options)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def reported(heapsim, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reported")
    sweep(heapsim, folder)
    heapsim("report", folder)
    return folder


@pytest.fixture
def folder(reported, tmp_path):
    return shutil.copytree(reported, tmp_path / "copy")


@pytest.mark.parametrize("name", sorted(TABLES))
@pytest.mark.parametrize("text", ["trace,manager,score\n", '{"format": 1, "traces": []}', ""])
def test_a_sweep_refuses_a_users_table_before_any_work(heapsim, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    error = sweep(heapsim, tmp_path, status=2).stderr
    assert f"{tmp_path / name} is not a file that heapsim wrote" in error
    assert [path.read_text() for path in tmp_path.iterdir()] == [text]


@pytest.mark.parametrize("name", ["results.csv", "paging.csv", "report.md", "report.html"])
def test_a_sweep_refuses_to_lose_a_users_edit(heapsim, folder, name):
    with (folder / name).open("a") as file:
        file.write("my own remark\n")
    before = contents(folder)
    assert f"{name} has changed since" in sweep(heapsim, folder, status=2).stderr
    assert contents(folder) == before


@pytest.mark.parametrize("name", ["report.md", "report.html", "paging.png", "delay-time.pdf"])
def test_a_users_page_or_figure_stops_a_report_and_outlives_a_sweep(heapsim, folder, name):
    if name.startswith("report"):
        (folder / name).write_text("# Time against memory\n\nMy thesis.\n")
    else:
        Figure().savefig(folder / name)
    before = contents(folder)
    assert f"{folder / name} is not a file" in heapsim.error("report", folder, status=2)
    assert contents(folder) == before
    sweep(heapsim, folder)
    assert contents(folder) == {key: before[key] for key in {name, *TABLES}}


@pytest.mark.parametrize("name", ["paging.csv", "held.png"])
def test_a_study_refuses_before_it_records(heapsim, tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert name in heapsim.error(
        "study", "--machine=modern", "-o", tmp_path, "--", "sort", "/dev/null", status=2
    )
    assert contents(tmp_path) == {name: b"mine"}


def test_a_report_is_made_again_and_a_sweep_removes_only_it(heapsim, folder):
    own = {"kept.png": "paging.png", "kept.md": "report.md", "report.md.partial": "report.md"}
    for name, source in own.items():
        shutil.copy(folder / source, folder / name)
    before = contents(folder)
    heapsim("report", folder)
    assert contents(folder) == before
    sweep(heapsim, folder)
    assert contents(folder).keys() == {*own, *TABLES}


def test_a_report_that_fails_keeps_the_last_one(heapsim, folder):
    (folder / "paging.csv").unlink()
    before = contents(folder)
    heapsim.error("report", folder)
    assert contents(folder) == before


@pytest.mark.parametrize("version, page", [(1, "report.md"), (2, "report.md"), (2, "report.html")])
def test_the_folder_of_an_earlier_release_is_ours(heapsim, tmp_path, version, page):
    """Its pages had no seal, and its figures no mark."""
    folder = shutil.copytree(DATA / f"sweep-version-{version}", tmp_path / "old")
    (folder / page).write_text(EARLIER_PAGES[page])
    Figure().savefig(folder / "paging.png")
    Figure().savefig(folder / "paging.pdf", metadata={"CreationDate": None})
    Figure().savefig(folder / "delay-time.png")  # the page has no such figure, so it is the user's
    assert "delay-time.png" in heapsim.error("report", folder, status=2)
    sweep(heapsim, folder)
    assert contents(folder).keys() == {"delay-time.png", *TABLES}


def running_in_group(group):
    members = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, own_group = path.read_text().rpartition(")")[2].split()[:3]
        except OSError:  # it has just ended
            continue
        if int(own_group) == group and state != "Z":
            members.append(int(path.parent.name))
    return members


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    "number, send",
    [
        *((number, os.kill) for number in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT)),
        (signal.SIGINT, os.killpg),
    ],
)
def test_a_killed_report_leaves_no_process_and_the_last_report(heapsim, folder, number, send):
    before = contents(folder)
    command = [heapsim.path, "report", folder]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.PIPE) as report:
        wait_until(lambda: len(running_in_group(report.pid)) > 1)
        send(report.pid, number)
        assert report.wait() == -number
        wait_until(lambda: not running_in_group(report.pid))
        assert report.stderr.read() == b""
    assert contents(folder) == before
