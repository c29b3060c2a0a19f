"""A long trace's accesses are sampled, which `--exact` judges."""

import pytest
from test_internals import run_program
from test_sweep import rows

PERL = 'my %h; push @{$h{"key" . $_ % 14000}}, "value$_" for 1 .. 40000; print scalar sort keys %h'
EXACT_FIGURES = (
    "heap_bytes footprint_bytes resident_bytes collections traced_bytes first_touches_kernel"
)


@pytest.fixture(scope="module")
def trace(heapsim, tmp_path_factory):
    path = tmp_path_factory.mktemp("sampling") / "perl.hst"
    heapsim("record", "-o", path, "--", "perl", "-e", PERL)
    return path


def test_what_is_left_out_was_touched_lately(heapsim):
    result = run_program(heapsim, "recent_words_test")
    assert result.returncode == 0, result.stdout + result.stderr


def test_sampling_changes_only_the_cycles_and_those_little(heapsim, trace, tmp_path):
    managers = "--managers=lea,genms,semispace,rcimmix"
    sweep = ("sweep", trace, "-o", tmp_path, "--machine=modern", managers, "--heaps=2x")
    heapsim(*sweep)
    sampled = rows(tmp_path / "results.csv")
    heapsim(*sweep, "--exact")
    for rough, exact in zip(sampled, rows(tmp_path / "results.csv"), strict=True):
        assert (rough["accesses"], exact["accesses"]) == ("sampled", "exact")
        for figure in EXACT_FIGURES.split():
            assert rough[figure] == exact[figure]
        assert int(rough["cycles"]) == pytest.approx(int(exact["cycles"]), rel=0.002)


@pytest.mark.parametrize(
    "options",
    [("--machine=g5",), ("--machine=modern", "--ram=1M"), ("--machine=modern", "--exact")],
)
def test_some_runs_are_never_sampled(heapsim, trace, options):
    assert heapsim.json("run", trace, "--manager=lea", *options)["accesses"] == "exact"


def test_a_short_trace_is_never_sampled(heapsim):
    run = heapsim.json(
        "run", "-", "--manager=lea", "--machine=modern", input="new 1 8\nload 1 0 8\n"
    )
    assert run["accesses"] == "exact"
