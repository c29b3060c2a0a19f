"""Usage: fuzz.py BUILD SECONDS [PARSER...]. Fuzzes each parser, starting from the tests' samples.

Each parser's corpus, log and findings stay in BUILD/PARSER, and a later run goes on from there.
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import test_import
from conftest import ROOT
from random_traces import as_text, random_trace

SITES = "note source native\nnew 1 8 xmalloc (a.c:1) < f (a.c:2)\nnew 2 8 [I\nlink 1 0 2 4\n"
# new 32, new 16, link, load and free, as the words of a block
WORDS = [0x2087, 0, 0x1087, 0, 0x200000882, 0x100000000, 0x200000807, 0x100000086]
SEEDS = {
    "text": [
        SITES,
        (ROOT / "tests/data/every-event.txt").read_bytes(),
        *(as_text(random_trace(seed, 25, begin=True)) for seed in range(4)),
    ],
    "binary": [
        b"".join(word.to_bytes(8, "little") for word in WORDS),
        *(path.read_bytes() for path in sorted(ROOT.glob("tests/data/version-*.hst"))),
    ],
    "garcosim": [test_import.GARCOSIM],
    "et1": [test_import.ET1],
    "et3": [test_import.ET3],
    "rep": ["20000\n3\n6\n1\na 0 512\na 1 128\nr 0 640\nf 1\nf -1\nr 2 0\n"],
    "mtrace": [test_import.MTRACE],
    "heaptrack": [test_import.HEAPTRACK, test_import.RAW_HEAPTRACK],
    "machine": ["base = modern\nl1 = 32K,8,64\nl3 = none\ntlb = 64,4\ncpi = 0.5 # guess\n"],
    "cache": ["==1== Lackey\nI  0401a,3\n L 1ffe,8\n M 20,4\n", "0 4a3c\n1 10 x\nr 40 8\n2 0\n"],
}


def fuzz(build, seconds, parser):
    corpus = build / parser / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(SEEDS[parser]):
        data = seed if isinstance(seed, bytes) else seed.encode()
        (corpus / f"seed-{index}").write_bytes(data)
    options = [f"-max_total_time={seconds}", "-max_len=2048", "-timeout=10", "-detect_leaks=0"]
    # A zstd frame may ask for a window of 2 GiB.
    options += ["-rss_limit_mb=8000", "-malloc_limit_mb=2100", f"-artifact_prefix={corpus.parent}/"]
    # Lengths are free from the start, and the sanitizer keeps the shadows of the large buffers.
    options += ["-len_control=0"]
    sanitizer = "detect_leaks=0:clear_shadow_mmap_threshold=1000000000:quarantine_size_mb=32"
    log = corpus.with_name("log")
    with log.open("w") as file:
        status = subprocess.call(
            [build / "fuzz_target", *options, corpus],
            env=os.environ
            | {"FUZZ_PARSER": parser, "ASAN_OPTIONS": sanitizer, "G_SLICE": "always-malloc"},
            stderr=file,
        )
    runs = re.findall(r"^#(\d+)\s.*cov: (\d+)", log.read_text(errors="replace"), re.MULTILINE)
    outcome = f"FAILED, see {log}" if status else "{} inputs, {} edges".format(*runs[-1])
    print(f"{parser}: {outcome}", flush=True)
    return status


if __name__ == "__main__":
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        statuses = pool.map(
            lambda name: fuzz(Path(sys.argv[1]), sys.argv[2], name), sys.argv[3:] or SEEDS
        )
        sys.exit(any(list(statuses)))
