"""A recorded program's resident memory against the kernel's count, and its leaks."""

import subprocess

import pytest
from recordings import MB, build

LIBRARIES = {"glibc": "", "jemalloc": "libjemalloc.so.2"}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("programs"), "memory.c", "-O1", "-fno-builtin")


def record(heapsim, folder, *command):
    heapsim("record", "-o", folder / "trace.hst", "--", *command)
    return folder / "trace.hst"


@pytest.mark.parametrize(
    ("scenario", "malloc", "unmanaged_mb"),
    [
        *((name, "glibc", 0) for name in ("idle_pool", "untrimmed", "trimmed", "tuned")),
        *((name, "glibc", 0) for name in ("discarded", "freed_before_use", "read_zeros")),
        ("idle_pool", "jemalloc", 0),
        ("own_pool", "glibc", 64),
        ("pool_reused", "glibc", 40),
        ("statics", "glibc", 30),
        ("mapped_file", "glibc", 12),
        ("deep_stack", "glibc", 27),
        ("forked_worker", "glibc", 10),
    ],
)
def test_resident_bytes_are_the_real_peak(
    heapsim, program, tmp_path, scenario, malloc, unmanaged_mb
):
    plain = [
        "/usr/bin/time",
        "-f",
        "%M",
        "env",
        f"LD_PRELOAD={LIBRARIES[malloc]}",
        program,
        scenario,
    ]
    real = 1024 * int(subprocess.run(plain, capture_output=True, check=True).stderr)
    trace = record(heapsim, tmp_path, program, scenario)
    result = heapsim.json("run", trace, "--manager", malloc, "--oracle=program")
    assert result["resident_bytes"] == pytest.approx(real, rel=0.1, abs=4 * MB)
    assert 0 < result["unmanaged_bytes"] / MB - unmanaged_mb < 4


@pytest.mark.parametrize(
    ("scenario", "leaked"),
    [
        ("leak", 10_000_000),
        ("leaked_list", 1_000_000),
        *(
            (f"held_by_{what}", 0)
            for what in ("frame", "thread", "coroutine", "moved_mapping", "tags")
        ),
        ("held_unaligned", 0),
    ],
)
def test_leaked_is_what_nothing_holds_at_the_end(heapsim, program, tmp_path, scenario, leaked):
    placements = heapsim.json("oracle", record(heapsim, tmp_path, program, scenario))
    assert placements["program"]["leaked_bytes"] == leaked
    if not leaked:
        assert placements["reach"]["peak_bytes"] == placements["program"]["peak_bytes"]
