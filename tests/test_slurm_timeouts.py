"""`sweep --slurm` when sbatch gets no answer, against a mock of Slurm's commands."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from test_sweep import POOLED, tables

MOCK = Path(__file__).with_name("mock_slurm.py")


@pytest.fixture(scope="module")
def short_pauses(tmp_path_factory):
    library = tmp_path_factory.mktemp("preload") / "short_pauses.so"
    source = MOCK.parent / "programs/short_pauses.c"
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", library, source], check=True)
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}


@pytest.fixture
def sweep(heapsim, tmp_path, short_pauses):
    """Returns what became of each job that reached the queue, and heapsim's last words."""
    (tmp_path / "trace").write_text(POOLED)
    for name in ("sbatch", "squeue", "scancel", "scontrol"):
        command = shlex.join([sys.executable, "-S", str(MOCK), name])
        (tmp_path / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (tmp_path / name).chmod(0o755)
    path = tmp_path / "queue.json"
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "MOCK_SLURM": str(path)}
    environment |= short_pauses | {"PAUSES": str(tmp_path / "pauses")}

    def sweep(fates, *options, silences=0, cluster=None, status=0):
        state = {"fates": fates, "jobs": [], "silences": silences, "cluster": cluster}
        path.write_text(json.dumps(state))
        command = ["sweep", "trace", "-o", "out", "--managers=lea", "--slurm", *options]
        errors = heapsim(*command, cwd=tmp_path, env=environment, status=status).stderr
        state = json.loads(path.read_text())
        assert state["fates"] == []
        assert (tmp_path / "out/results.csv").exists() == (status == 0)
        return [job["state"] for job in state["jobs"]], errors.splitlines()[-1]

    return sweep


@pytest.mark.parametrize(
    "fates, jobs",
    [
        (["answered"], ["done"]),
        (["accepted"], ["done"]),
        (["finished"], ["done"]),
        (["forgotten"], ["forgotten"]),
        (["lost", "answered"], ["done"]),
        (["lost", "accepted"], ["done"]),
        (["late", "answered"], ["cancelled", "done"]),
        (["late", "accepted"], ["done", "cancelled"]),
    ],
)
def test_the_tasks_run_once_whatever_became_of_a_submission(sweep, fates, jobs):
    assert sweep(fates) == (jobs, "[2/2 points]")


def test_nothing_is_submitted_again_while_the_queue_cannot_be_read(sweep):
    assert sweep(["accepted"], silences=1)[0] == ["done"]


@pytest.mark.parametrize("option", ["-M far", "-Mfar", "--clusters=far"])
def test_the_job_is_looked_for_on_the_chosen_cluster(sweep, option):
    assert sweep(["accepted"], f"--sbatch={option}", cluster="far")[0] == ["done"]


def test_a_task_pages_what_the_sweep_does(heapsim, sweep, tmp_path):
    sweep(["answered"], "--paging=heap")
    heapsim("sweep", "trace", "-o", "local", "--managers=lea", "--paging=heap", cwd=tmp_path)
    assert tables(tmp_path / "out") == tables(tmp_path / "local")


def test_a_refusal_is_not_retried(sweep):
    assert "refused the job: error: invalid partition" in sweep(["refused"], status=1)[1]


def test_the_fifth_lost_submission_is_an_error_after_pauses_that_double(sweep, tmp_path):
    assert "answered none of 5 submissions" in sweep(["lost"] * 5, status=1)[1]
    assert (tmp_path / "pauses").read_text().split() == ["1000", "2000", "4000", "8000", "16000"]
