"""Real programs with an oracle's frees. The judge of the oracle is the program's own output."""

import json
import os
import re
import subprocess

import pytest
from conftest import ROOT
from recordings import MB, build

MALLOCS = "glibc,jemalloc,mimalloc,tcmalloc"
WORKLOADS = ROOT / "traces/workloads"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("oracles")


@pytest.fixture(scope="module")
def program(folder):
    return build(folder, "confirmed.c", "-fno-builtin")


@pytest.fixture(scope="module")
def mutator(folder):
    return build(folder, "mutator.c", "-O2")


class Subject:
    """A recorded command."""

    def __init__(self, heapsim, trace, command, settings):
        self.heapsim, self.trace, self.command, self.settings = heapsim, trace, command, settings
        heapsim("record", "-o", trace, "--", *command, **settings)

    def confirm(self, *options, oracle="live", managers="glibc", command=None, status=0):
        """The result; with a status, the complaint."""
        words = ["confirm", self.trace, "--json", "--oracle", oracle, "--managers", managers]
        words += [*options, "--", *(command or self.command)]
        result = self.heapsim(*words, status=status, **self.settings)
        return result.stderr.splitlines()[-1] if status else json.loads(result.stdout)

    def prove(self, managers="glibc", oracles=("live", "reach")):
        """Returns the least share of the blocks that a proof poisoned."""
        objects = self.heapsim.json("info", self.trace)["objects"]
        shares = []
        for oracle in oracles:
            proofs = self.confirm("--poison", oracle=oracle, managers=managers)["proved_under"]
            assert len(proofs) == len(managers.split(","))
            assert all(proof["allocations"] == objects for proof in proofs.values())
            shares += [proof["poisoned_blocks"] / objects for proof in proofs.values()]
        return min(shares)

    def rewrite(self, change):
        self.trace.write_text(change(self.heapsim("dump", self.trace).stdout))


@pytest.fixture
def record(heapsim, tmp_path):
    return lambda *command, **settings: Subject(
        heapsim, tmp_path / "t.hst", command, {"cwd": tmp_path, **settings}
    )


@pytest.mark.parametrize("seed", range(3))
def test_generated_programs_survive_both_oracles(record, mutator, seed):
    assert record(mutator, seed, 20_000).prove(MALLOCS) > 0.5


def generate(path, program, **settings):
    variables = [f"-v{name}={value}" for name, value in settings.items()]
    command = ["gawk", *variables, "-f", WORKLOADS / "random.awk", "-f", WORKLOADS / program]
    path.write_bytes(subprocess.run(command, check=True, capture_output=True).stdout)
    return path


def test_sqlite_survives(record, tmp_path):
    script = generate(tmp_path / "shop.sql", "shop.awk", customers=90, products=40, transactions=30)
    assert record("sqlite3", "-batch", "-bail", "-init", script, ":memory:", ".quit").prove() > 0.9


def test_gawk_survives(record):
    scripts = ["-f", WORKLOADS / "random.awk", "-f", WORKLOADS / "catalogue.awk"]
    assert record("gawk", "-vbooks=200", "-vauthors=40", *scripts).prove("glibc,jemalloc") > 0.5


def test_xsltproc_survives(record, tmp_path):
    books = generate(tmp_path / "books.xml", "catalogue.awk", books=40, authors=10)
    clock = {
        "LD_PRELOAD": str(build(tmp_path, "fixed_time.c", "-shared", "-fPIC")),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
    }
    assert record("xsltproc", WORKLOADS / "catalogue.xsl", books, env=clock).prove(MALLOCS) > 0.4


def test_new_and_delete_are_followed_under_every_malloc(record, tmp_path):
    assert record(build(tmp_path, "operators.cpp")).prove(MALLOCS, ["live"]) > 0


@pytest.mark.parametrize("wrapper", [[], ["env", "A=1"]])
def test_the_program_sees_the_variables_that_it_was_recorded_with(record, program, wrapper):
    subject = record(*wrapper, program, "copy_variables", "0")
    assert subject.prove("glibc:arenas=1,jemalloc:decay=5", ["live"]) > 0.5


def without_uses(size):
    """Drops the loads from the object of that size, so that the oracles free it too early."""

    def change(text):
        (name,) = re.findall(rf"^new (\d+) {size} ", text, re.MULTILINE)
        return re.sub(rf"^load {name} .*\n", "", text, flags=re.MULTILINE)

    return change


@pytest.mark.parametrize("oracle", ["live", "reach"])
def test_one_early_free_fails_the_proof(record, program, oracle):
    subject = record(program, "read_late")
    subject.prove(oracles=[oracle])
    subject.rewrite(without_uses(444))
    line = subject.confirm("--poison", oracle=oracle, status=1)
    assert "needs a block that the oracle has freed: its standard output differs" in line


def test_a_trace_without_loads_fails_the_proof(record, mutator):
    subject = record(mutator, 9, 2000)
    subject.rewrite(lambda text: re.sub(r"^load .*\n", "", text, flags=re.MULTILINE))
    assert "needs a block that the oracle has freed" in subject.confirm("--poison", status=1)


def test_the_size_of_a_freed_block_is_not_made_up(record, program):
    subject = record(program, "ask_size_late")
    subject.confirm("--poison")
    subject.rewrite(lambda text: re.sub(r"^use .*\n", "", text, flags=re.MULTILINE))
    assert "malloc_usable_size" in subject.confirm("--poison", status=1)
    assert "malloc_usable_size" in subject.confirm("--runs=1")["cautions"][-1]


def test_a_program_that_varies_is_not_blamed_on_the_oracle(record, program):
    line = record(program, "print_process").confirm("--poison", status=1)
    assert "does not repeat itself even with its own frees" in line


def test_a_departure_stops_the_run(record, program):
    subject = record(program, "many", 3)
    for arguments, reason in [
        (["sized", 41], "allocation 1 is a malloc of 41 bytes, where the trace has a malloc of 40"),
        (["sized", -40], "allocation 1 is a calloc of 40 bytes, where the trace has a malloc"),
        (["many", 4], "more allocations than the trace's 3"),
        (["many", 2], "ends after 2 of the trace's 3"),
    ]:
        assert reason in subject.confirm("--runs=1", command=[program, *arguments], status=1)
    twice = ["sh", "-c", f"{program} many 3; {program} many 3"]
    assert "more than once" in subject.confirm(command=twice, status=1)
    assert "did not run confirmed" in subject.confirm(command=["true"], status=1)
    subject.rewrite(lambda text: text + "begin\n")
    assert "window" in subject.confirm(status=1)


@pytest.mark.parametrize(("scenario", "reason"), [("thread", "threads"), ("fork", "forks")])
def test_threads_and_forks_are_refused(record, program, scenario, reason):
    subject = record(program, scenario)
    assert reason in subject.confirm(status=1)
    subject.rewrite(lambda text: re.sub(r"^(thread|exit|note forks).*\n", "", text, flags=re.M))
    assert reason[:-1] in subject.confirm(status=1).split("departs from the trace")[1]


def test_memory_follows_the_live_heap(record, program):
    """The program leaks 40 MB, and its script alone is 5 MB."""
    own, live = record(program, "leak", 320_000).confirm("--runs=1")["results"]
    assert (own["oracle"], live["oracle"]) == ("program", "live")
    assert own["resident_bytes"]["median"] > 35 * MB
    assert live["resident_bytes"]["median"] < 4 * MB
    assert live["resident_bytes"]["predicted"] < 4 * MB
