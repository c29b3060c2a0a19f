"""Other tools' formats, and what heapsim does about the things that they lack."""

import csv
import gzip
import random
import re
import subprocess

import pytest

GARCOSIM = """\
% made up
a T1 O1 S41 N2 C7
+ T1 O1
+ T1 O1
a O2 N1 S24 T2
w T2 P1 #1 O2 F3 S8 V0
s T2 P1 F36 S8 V0
r T2 O1 I1 S8 V0
r T2 C7 F16 S4 V1
x T2 L1
a T2 O3 S16
c T2 C7 F8 O3
a T1 O4 S16 N0
+ O4
- T1 O1
c T1 C7 F8 O4 % replaces 3
a T1 O5 S16 N0
- T1 O4
"""

ET1 = """\
M 1f 0 1
I a 18 Ljava/lang/Thread; 0 0 1
A b 20 [Ljava/lang/Object; 2c 4 1
N c 10 LNode; 2d 0 1
U 0 b c 1
U 0 b a 1
U 0 0 b 1
U 0 ff c 1
X 1f 0 a 1
U c b 0 1
D c 1
N d 10 LNode; 2d 0 2
D d 2
E 1f 0 1
"""

ET3 = """\
M 5 0 900
N 700 24 2 55 0 900
A 701 40 3 56 5 900
U 700 701 11 900
W 701 3 900
N 700 32 2 55 0 900
E 5 900
D 700 900 2
N 702 16 2 55 0 900
U 700 0 11 900
D 701 900 2
D 700 900 2
"""

REP = "1\n4\n9\n0\nf -1\na 0 10\nr 1 20\nr 0 5000000000\nr 1 0\na 1 30\nf 0\na 0 0\nf 0\n"

MTRACE = """\
= Start
@ ./my [2] tool:(make+2f)[0x11d9] + 0x5600a0 0x64
@ /lib/libc.so.6:[0x9e9aa] + 0x5601a0 0
@ ./tool:[0x1273] + (nil) 0xffffffffffffff9c
@ ./tool:[0x1293] ! 0x5600a0 0x1000000000000000
@ ./tool:(+0x47)[0x1247] < 0x5600a0
@ ./tool:(+0x47)[0x1247] > 0x5600a0 0x1388
@ [0x400abc] + 0x5602a0 0x10
- 0x5601a0
= End
"""

HEAPTRACK = """\
v 10400 3
X /usr/bin/tool -e first
+ second line
I 1000 5e0000
s d /usr/bin/tool
s 4 main
s 9 /src/my.c
s 1b operator new(unsigned long)
s 5 inner
i 1100 1
i 1200 1 5 3 6 2 3 1c
i 1300 1 4
t 1 0
t 2 1
t 3 2
a 18 3
a 40 1
+ 0
+ 0
+ 1
- 0
c 12
R 3be

# strings: 5
"""

RAW_HEAPTRACK = """\
v 10400 3
x c /opt/my tool
X tool
I 1000 5e0000
m 1 -
m 1 x 5000 0 100 1000 321
m e /lib/libc.so.6 7000 0 500
t 6020 0
t 7030 1
t 9999 0
+ 18 2 a0
+ 18 3 c0
- a0
"""

SAMPLES = {
    "garcosim": GARCOSIM,
    "et1": ET1,
    "et3": ET3,
    "rep": REP,
    "mtrace": MTRACE,
    "heaptrack": HEAPTRACK,
    "heaptrack-raw": RAW_HEAPTRACK,
}


def events(heapsim, text):
    lines = heapsim("dump", "-", input=text).stdout.splitlines()
    return [line for line in lines if not line.startswith("note")]


def column(heapsim, text, name):
    rows = csv.DictReader(heapsim("oracle", "-", "--csv", input=text).stdout.splitlines())
    return [int(row[name]) if row[name] else None for row in rows]


def notes(heapsim, text):
    return heapsim.json("info", "-", input=text)["notes"]


def zstd(data):
    return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout


def test_garcosim_roots_are_a_multiset_and_no_store_erases_a_slot(heapsim):
    assert column(heapsim, GARCOSIM, "bytes") == [41, 24, 16, 16, 16]
    assert column(heapsim, GARCOSIM, "reach") == [None, None, 4, None, 5]
    assert {"link 1 36 2", "store 1 24 8", "load 1 36 4"} < set(events(heapsim, GARCOSIM))
    assert "irregular" not in notes(heapsim, GARCOSIM)


def test_a_garcosim_root_belongs_to_its_thread(heapsim):
    text = "a T1 O1 S16 N0\n+ T1 O1\n- T2 O1\n"
    assert column(heapsim, text, "reach") == [None]
    assert "does not have" in notes(heapsim, text)["irregular"]


def test_et1_is_hexadecimal_and_finds_a_field_by_its_old_target(heapsim):
    assert column(heapsim, ET1, "bytes") == [24, 32, 16, 16]
    assert column(heapsim, ET1, "reach") == [None, None, 3, 4]
    links = [line for line in events(heapsim, ET1) if line.startswith("link")]
    assert links == ["link 2 8 3", "link 2 12 1", "link 2 8 0"]
    assert notes(heapsim, ET1)["irregular"].endswith(": 1 (first at line 8)")


def test_an_et3_id_names_its_newest_living_object(heapsim):
    assert column(heapsim, ET3, "reach") == [4, 4, 3, None]
    assert {"new 3 32 site 55", "link 1 8 2", "link 1 8 0"} < set(events(heapsim, ET3))


@pytest.mark.parametrize("has_fields", [False, True])
def test_et1_keeps_the_graph_of_a_random_program(heapsim, has_fields):
    generator = random.Random(3)
    lines, graph = [], {}
    for born in range(1, 1500):
        graph[born] = [0] * 12
        lines.append(f"N {born:x} 38 LNode; 1 0 1")
        for _ in range(12):
            source, target = generator.choices(list(graph), k=2)
            field = generator.randrange(12)
            named = f" {field:x}" if has_fields else ""
            lines.append(f"U {graph[source][field]:x} {source:x} {target:x}{named} 1")
            graph[source][field] = target
        if len(graph) > 30:
            dead = generator.choice(list(graph))
            del graph[dead]
            lines.append(f"D {dead:x} 1")
    fields = {}
    for kind, *operands in map(str.split, events(heapsim, "\n".join(lines))):
        if kind == "link":
            fields.setdefault(int(operands[0]), {})[operands[1]] = int(operands[2])
    for source, targets in graph.items():
        assert sorted(fields.get(source, {}).values()) == sorted(filter(None, targets))


@pytest.mark.parametrize("seed", range(3))
def test_et3_deaths_mean_the_same_appended_or_sorted_in(heapsim, seed):
    generator = random.Random(seed)
    lines, living = [], []
    for time in range(1, 3000):
        lines.append(generator.choice(["M 1 0 9", "E 1 9"]))
        while living and generator.random() < 0.4:
            lines.append(f"D {living.pop(generator.randrange(len(living)))} 9 {time}")
        for born in range(3 * time, 3 * time + generator.randrange(3)):
            living.append(born)
            lines += [f"N {born} 24 2 5 0 9", f"U {born} {generator.choice(living)} 0 9"]
        if living and living[-1] >= 3 * time and generator.random() < 0.2:
            lines.append(f"D {living.pop()} 9 {time}")
    deaths = [line for line in lines if line[0] == "D"]
    generator.shuffle(deaths)
    appended = "\n".join([line for line in lines if line[0] != "D"] + deaths)
    assert column(heapsim, appended, "reach") == column(heapsim, "\n".join(lines), "reach")
    assert "irregular" not in notes(heapsim, appended)


def test_et3_appended_deaths_are_used_and_errors_keep_their_lines(heapsim):
    text = "".join(f"M 1 0 9\nN {id} 24 2 5 0 9\nE 1 9\n" for id in (11, 12, 13))
    text += "D 13 9 6\nD 11 9 2\nD 12 9 4\n"
    assert heapsim.json("info", "-", input=text)["peak_bytes"]["reach"] == 24
    assert "line 5:" in heapsim.error("info", "-", input=text.replace("N 12 24", "N 12 -1"))
    assert "line 14:" in heapsim.error("info", "-", input=text + "N 14 24 2 5 0 9\nN 15\n")


@pytest.mark.parametrize(
    "packer", [["pzstd", "-p2"], ["zstd", "--long=28"], ["zstd", "--long=31"]], ids=" ".join
)
def test_zstd_files_with_skippable_frames_or_long_windows(heapsim, tmp_path, packer):
    def pack(data):  # from a pipe, since a known size would shrink the window
        return subprocess.run([*packer, "-c"], input=data, capture_output=True, check=True).stdout

    heapsim("import", "-", "-o", tmp_path / "plain.hst", input=ET3)
    expected = heapsim("dump", tmp_path / "plain.hst").stdout
    for data in (ET3.encode(), (tmp_path / "plain.hst").read_bytes()):
        (tmp_path / "packed").write_bytes(pack(data[:30]) + pack(data[30:]))
        assert heapsim("dump", tmp_path / "packed").stdout == expected
        assert heapsim.json("info", tmp_path / "packed")["objects"] == 4
    (tmp_path / "packed").write_bytes(pack(ET3.encode())[:10])
    assert "truncated" in heapsim.error("info", tmp_path / "packed")


@pytest.mark.parametrize("deaths", ["", "D 1 9 174837450676400\n"], ids=["none", "nanoseconds"])
def test_et3_without_deaths_on_its_clock_cannot_be_replayed(heapsim, deaths):
    text = "N 1 16 2 3 0 9\nE 5 9\nN 2 16 2 3 0 9\n" + deaths
    assert "lacks deaths" in heapsim.error("run", "-", "--manager", "genms", input=text)


def test_rep_requests_mean_what_they_do_to_the_labs_driver(heapsim):
    assert events(heapsim, REP) == [
        *("new 1 10", "new 2 20", "realloc 3 5000000000 1", "free 2"),
        *("new 4 30", "free 3", "new 5 0", "free 5"),
    ]
    assert "irregular" not in notes(heapsim, REP)


def test_blocks_are_found_again_among_many_scattered_ids(heapsim):
    generator = random.Random(4)
    ids = [generator.randrange(2 ** generator.choice([13, 64])) for _ in range(9000)]
    lines, blocks, deaths = [], {}, []
    for name in generator.choices(ids, k=40_000):
        if name in blocks:
            lines.append(f"f {name}")
            deaths[blocks.pop(name)] = len(deaths)
        else:
            lines.append(f"a {name} 8")
            blocks[name] = len(deaths)
            deaths.append(None)
    assert column(heapsim, "\n".join(lines), "program") == deaths


def test_mtrace_keeps_callers_and_skips_failed_calls(heapsim):
    assert events(heapsim, MTRACE) == [
        "new 1 100 make+2f (my [2] tool)",
        "new 2 0 0x9e9aa (libc.so.6)",
        "realloc 3 5000 1 0x1247 (tool)",
        "new 4 16 0x400abc",
        "free 2",
    ]


def test_heaptrack_stacks_become_sites(heapsim):
    site = "inner (my.c:6) < main (my.c:28)"
    expected = [f"new 1 24 {site}", f"new 2 24 {site}", "new 3 64 0x1100 (tool)", "free 2"]
    assert events(heapsim, HEAPTRACK) == expected
    unsized = re.sub(r"(?m)^s \w+ ", "s ", HEAPTRACK).replace("10400 3", "10200 2")
    assert events(heapsim, unsized) == expected
    assert notes(heapsim, HEAPTRACK)["program"] == "tool"
    assert "addresses" in notes(heapsim, HEAPTRACK)["lacks"]


def test_raw_heaptrack_knows_which_block_is_freed(heapsim):
    assert events(heapsim, RAW_HEAPTRACK) == [
        "new 1 24 0x30 (libc.so.6) < 0x1020 (my tool)",
        "new 2 24 0x9999",
        "free 1",
    ]
    assert "addresses" not in notes(heapsim, RAW_HEAPTRACK)["lacks"]


@pytest.mark.parametrize(
    ("text", "repair", "expected"),
    [
        ("2\n7\na 0 8\nf 0\nf 0\n", "miscount", ["new 1 8", "free 1"]),
        ("a 0 8\nf 1\n", "frees of no living block", ["new 1 8"]),
        ("a 0 8\na 1 \n", "empty sizes", ["new 1 8", "new 2 8"]),
        ("a 0 8\na 0 9\nf 0\n", "ID of a living", ["new 1 8", "new 2 9", "free 2"]),
        ("+ 0xa0 0x8\n+ 0xa0 0x9\n", "with no free", ["new 1 8", "free 1", "new 2 9"]),
        ("< 0xa0\n> 0xb0 0x9\n", "frees of no living block", ["new 1 9"]),
        ("+ 0xa0 0x1", "may be cut short", ["new 1 1"]),
        ("a O1 S4\n", "enlarged", ["layout 8 4", "new 1 8"]),
        ("a O1 S8\n+ O2\n", "no living object", ["layout 8 4", "new 1 8"]),
        (
            "N a 8 L; 1 0 1\nU 0 a a 1\n",
            "no room",
            ["layout 8 4", "thread 1", "new 1 8 site 1", "root 1 1"],
        ),
    ],
)
def test_a_contradiction_is_repaired_and_reported(heapsim, tmp_path, text, repair, expected):
    assert repair in heapsim("import", "-", "-o", tmp_path / "t.hst", input=text).stderr
    assert events(heapsim, text) == expected


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("garcosim", "q T1 O1", "not a record of the garcosim format"),
        ("garcosim", "a T1 O9", "needs the field S"),
        ("garcosim", "a T1 O9 S1e3", "'S1e3' is not a field"),
        ("garcosim", "a T1 O9 S16 S24", "repeats"),
        ("garcosim", "w T1 P1 #2 O2", "slot #2 of an object with N2"),
        ("et1", "N e 1g LNode; 2d 0 1", "not a hexadecimal number"),
        ("et1", "U 0 b", "has 4 fields, not 2"),
        ("et3", "N 703 -1 2 55 0 900", "the size is '-1'"),
        ("et3", "N 703 99999999999 2 55 0 900", "limit of 64 GB"),
        ("rep", "a 2", "the size is missing"),
        ("rep", "a 2 8 8", "unexpected '8'"),
        ("rep", "7", "not a record"),
        ("mtrace", "> 0x10 0x10", "'<' line"),
        ("mtrace", "@ ./tool:[0x12", "may be truncated"),
        ("heaptrack", "+ 2", "no earlier line declares"),
        ("heaptrack", "t 1 4", "the caller is 4"),
        ("heaptrack", "v 10400 3", "second heaptrack recording"),
        ("heaptrack-raw", "+ 18 2", "the address is missing"),
    ],
)
def test_a_bad_line_is_named(heapsim, name, line, cause):
    message = heapsim.error("import", "-", "-o", "/dev/null", input=SAMPLES[name] + line)
    assert f"line {len(SAMPLES[name].splitlines()) + 1}: " in message
    assert cause in message


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_recognised_however_it_is_saved(heapsim, tmp_path, name):
    path, trace, data = tmp_path / "as saved", tmp_path / "t.hst", SAMPLES[name].encode()
    heapsim("import", "-", "-o", trace, "--format", name.removesuffix("-raw"), input=SAMPLES[name])
    expected = heapsim("dump", trace).stdout
    assert heapsim("dump", "-", input=expected).stdout == expected
    for saved in [
        b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        re.sub(rb"(?m)^(\S) ", rb"\1\t", data).rstrip(),
        data.replace(b"\n", b"\r"),
        gzip.compress(data),
        zstd(data[:20]) + zstd(data[20:]),
    ]:
        path.write_bytes(saved)
        assert heapsim("dump", path).stdout == expected
    spaced = "\n# a comment\n" + SAMPLES[name].replace("\n", " \n\n")
    assert events(heapsim, spaced) == events(heapsim, expected)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_line_ending_does_not_make_a_missing_rep_size_an_empty_one(heapsim, ending):
    assert "line 2: the size is missing" in heapsim.error(
        "info", "-", input=f"a 0 8{ending}a 1{ending}"
    )
    assert events(heapsim, f"a 0 8{ending}a 1 {ending}") == ["new 1 8", "new 2 8"]


@pytest.mark.parametrize(
    "text",
    [
        "@ ./größe:(新+2f)[0x11d9] + 0xa0 0x8\n",
        "v 10400 3\ns 7 größe\ns 6 新+2f\ni 1100 1 2\nt 1 0\na 8 1\n+ 0\n",
    ],
    ids=["mtrace", "heaptrack"],
)
def test_a_site_may_be_in_any_script(heapsim, text):
    assert events(heapsim, text) == ["new 1 8 新+2f (größe)"]


def test_a_file_that_fits_both_elephant_tracks_needs_a_format(heapsim, tmp_path):
    text = "N 1 24 2 3 0 9\n"
    assert "hexadecimal" in heapsim.error("info", "-", input=text)
    assert "line 3 only 3" in heapsim.error("info", "-", input=text + "D 1 9\nE 5 9\n")
    for name, size in [("et1", 36), ("et3", 24)]:
        heapsim("import", "-", "-o", tmp_path / "t.hst", "--format", name, input=text)
        assert heapsim.json("info", tmp_path / "t.hst")["allocated_bytes"] == size


def test_files_that_cannot_be_used_are_refused(heapsim):
    assert "no allocations" in heapsim.error("info", "-", input="= Start\n= End\n")
    assert "version 4" in heapsim.error("info", "-", input="v 20000 4\n")
    assert "truncated" in heapsim.error("info", "-", input="+ 0xa0 0x8\n< 0xa0\n")


def test_without_pointers_only_allocators_under_program_run(heapsim, tmp_path):
    trace = tmp_path / "t.hst"
    assert "lacks pointers" in heapsim("import", "-", "-o", trace, input=MTRACE).stderr
    run = ("run", trace, "--manager")
    assert "only allocators" in heapsim.error(*run, "genms", "--oracle", "program")
    assert "only allocators" in heapsim.error("counts", trace)
    assert "add --oracle program" in heapsim.error(*run, "lea")
    assert "add --oracle program" in heapsim.error(*run, "lea", "--oracle", "live")
    assert "time mean nothing" in heapsim(*run, "lea", "--oracle", "program", "--check").stderr


def test_figures_that_mean_nothing_are_null(heapsim):
    info = heapsim.json("info", "-", input=MTRACE)
    assert info["peak_bytes"] == {"live": None, "reach": None, "program": 5100}
    assert (info["instructions"], info["threads"]) == (None, None)
    assert list(info["lacks"]) == ["pointers", "accesses", "instructions", "threads"]
    placements = heapsim.json("oracle", "-", input=MTRACE)
    assert set(placements["reach"].values()) == {None}
    assert (placements["program"]["never_freed_bytes"], placements["program"]["drag"]) == (
        5016,
        None,
    )
    assert column(heapsim, MTRACE, "reach") == [None] * 4
    assert "'reach' is unknown" in heapsim("oracle", "-", "--csv", input=MTRACE).stderr


@pytest.mark.parametrize(
    ("text", "refused"),
    [
        (GARCOSIM, {"program"}),
        (ET3, {"live", "program"}),
        ("note lacks accesses\nnew 1 8\n", {"live"}),
    ],
    ids=["garcosim", "et3", "text"],
)
def test_with_pointers_collectors_run(heapsim, text, refused):
    heapsim("run", "-", "--manager", "genms", "--check", input=text)
    for oracle in ("live", "reach", "program"):
        run = ("run", "-", "--manager", "lea", "--oracle", oracle)
        assert "lacks" in heapsim(*run, input=text, status=int(oracle in refused)).stderr
