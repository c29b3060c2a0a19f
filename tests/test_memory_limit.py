"""The memory that a sweep's batches are sized from, in made-up trees of cgroups."""

import os
import re

import pytest
from random_traces import ALL_SIZES, as_text, random_trace
from test_internals import run_program

MACHINE = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
UNLIMITED = 9223372036854771712
VERSION_2 = "30 24 0:26 / /groups rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate"
VERSION_1 = (
    "37 36 0:33 / /cpu rw - cgroup cgroup rw,cpu\n40 36 0:36 {} /groups rw - cgroup x rw,memory"
)


@pytest.mark.parametrize(
    "membership, mounts, files, expected",
    [
        ("0::/a/b", VERSION_2, {"a/b/memory.max": 5000, "a/memory.max": 7000}, 5000),
        ("0::/a/b", VERSION_2, {"a/b/memory.max": "max", "a/memory.max": 7000}, 7000),
        ("0::/a/b", VERSION_2, {"a/b/memory.max": 5000, "a/memory.high": 3000}, 3000),
        ("0::/a/b", VERSION_2, {"a/b/memory.max": "max", "a/c/memory.max": 10}, MACHINE),
        ("0::/", VERSION_2, {"memory.max": 6000}, 6000),
        (
            "5:cpu:/c\n4:memory:/a/b\n0::/",
            VERSION_1.format("/"),
            {"a/b/memory.limit_in_bytes": UNLIMITED, "a/memory.limit_in_bytes": 8000},
            8000,
        ),
        (
            "4:blkio,memory:/my box/job",
            VERSION_1.format(r"/my\040box"),
            {"job/memory.limit_in_bytes": 4000, "memory.limit_in_bytes": 9000},
            4000,
        ),
        (
            "4:memory:/box",
            VERSION_1.format("/box"),
            {"memory.stat": "rss 1\nhierarchical_memory_limit 2000"},
            2000,
        ),
        ("4:memory:/boxer", VERSION_1.format("/box"), {"memory.limit_in_bytes": 10}, MACHINE),
        ("", "", {}, MACHINE),
    ],
)
def test_the_least_limit_applies(heapsim, tmp_path, membership, mounts, files, expected):
    texts = {f"groups/{name}": text for name, text in files.items()}
    texts |= {"proc/self/cgroup": membership, "proc/self/mountinfo": mounts}
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert int(run_program(heapsim, "memory_limit_test", tmp_path).stdout) == expected


def test_in_little_memory_points_run_one_by_one_with_the_same_results(heapsim, tmp_path):
    (tmp_path / "trace").write_text(as_text(random_trace(1, 8000, 100, ALL_SIZES)))

    def progress(folder, jobs, **variables):
        options = ["--managers=genms", "--heaps=8M,9M,10M", f"-j{jobs}"]
        result = heapsim("sweep", "trace", "-o", folder, *options, cwd=tmp_path, env=variables)
        return re.findall(r"\[(\d)/3 points", result.stderr)

    assert progress("ample", 1) == ["3"]
    for jobs in (1, 3):
        assert progress(f"tight{jobs}", jobs, SLURM_MEM_PER_NODE="1") == ["1", "2", "3"]
    assert len({path.read_bytes() for path in tmp_path.glob("*/results.csv")}) == 1
