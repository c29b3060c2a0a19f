"""Slurm's four commands, over a queue in the JSON file that MOCK_SLURM names.

Each sbatch takes the next of `fates`. A job runs when squeue has shown its tasks twice.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

TIMEOUT = "error: Batch job submission failed: Socket timed out on send/recv operation"


def option(words, name):
    return next((word.split("=", 1)[1] for word in words if word.startswith(f"--{name}=")), None)


def run(job):
    for task in range(int(option(job["words"], "array").split("%")[0][2:]) + 1):
        with open(option(job["words"], "output").replace("%a", str(task)), "w") as log:
            environment = os.environ | {"SLURM_ARRAY_TASK_ID": str(task)}
            subprocess.run(["sh", *job["words"][-3:]], env=environment, stdout=log, stderr=log)
    job["state"] = "done"


def sbatch(state, words):
    fate = state["fates"].pop(0)
    if fate == "refused":
        return "error: invalid partition"
    for job in state["jobs"]:
        if job["state"] == "late":
            job["state"] = "queued"
    if fate != "lost":
        number = str(100 + len(state["jobs"]))
        job = {"number": number, "words": words, "shown": 0, "state": "queued"}
        state["jobs"].append(job)
        if fate in ("finished", "forgotten"):
            run(job)
        if fate in ("late", "forgotten"):
            job["state"] = fate
    if fate != "answered":
        return TIMEOUT
    print(number)


def jobs_named(state, words):
    is_there = option(words, "clusters") == state["cluster"]
    name = words[words.index("--name") + 1]
    return [job for job in state["jobs"] if is_there and option(job["words"], "job-name") == name]


def squeue(state, words):
    if state["silences"]:
        state["silences"] -= 1
        return "slurm_load_jobs error: Socket timed out on send/recv operation"
    shown = ["queued", "done", "cancelled"] if option(words, "states") == "all" else ["queued"]
    for job in jobs_named(state, words):
        if job["state"] in shown:
            print(option(words, "format").replace("%F", job["number"]).replace("%r", "None"))
            job["shown"] += "--array" in words
            if job["shown"] == 2:
                run(job)


def scancel(state, words):
    numbers = [word for word in words if word.isdigit()]
    for job in jobs_named(state, words):
        if job["state"] == "queued" and (not numbers or job["number"] in numbers):
            job["state"] = "cancelled"


def scontrol(state, words):
    print("MaxArraySize = 1001")


if __name__ == "__main__":
    path = Path(os.environ["MOCK_SLURM"])
    state = json.loads(path.read_text())
    complaint = globals()[sys.argv[1]](state, sys.argv[2:])
    path.write_text(json.dumps(state))
    sys.exit(complaint)
