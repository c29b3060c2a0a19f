"""The text and binary formats."""

import csv
import gzip
import json
import os
import re
import resource
import signal
import struct
import subprocess
from pathlib import Path

import pytest
from random_traces import ALL_SIZES, as_text, random_trace

DATA = Path(__file__).parent / "data"
SAMPLE = (DATA / "every-event.txt").read_bytes()


def test_dump_gives_back_every_kind_of_event(heapsim, tmp_path):
    heapsim("import", DATA / "every-event.txt", "-o", tmp_path / "t.hst")
    assert heapsim("dump", tmp_path / "t.hst").stdout == SAMPLE.decode()


@pytest.mark.parametrize(("version", "text"), [(1, "version-1.txt"), (2, "every-event.txt")])
def test_a_stored_trace_of_each_version_opens_whole(heapsim, version, text):
    stored = DATA / f"version-{version}.hst"
    assert stored.read_bytes()[8] == version
    assert heapsim("dump", stored).stdout == (DATA / text).read_text()


@pytest.mark.parametrize(("version", "other"), [(1, 2), (2, 1), (2, 0), (2, 3)])
def test_one_version_cannot_pass_for_another(heapsim, tmp_path, version, other):
    damaged = bytearray((DATA / f"version-{version}.hst").read_bytes())
    damaged[8] = other
    (tmp_path / "t.hst").write_bytes(damaged)
    assert "damaged" in heapsim.error("info", tmp_path / "t.hst")


def test_info_adds_up(heapsim):
    info = heapsim.json("info", DATA / "version-1.hst")
    assert (info["events"], info["objects"], info["allocated_bytes"]) == (14, 3, 20_000_056)
    assert info["measured"] == {
        "objects": 2,
        "allocated_bytes": 20_000_016,
        "instructions": 5 * 10**9,
    }
    assert info["notes"] == {"source": "example"}


def test_a_trace_of_many_blocks_survives_dump_and_import(heapsim, tmp_path):
    first, second = tmp_path / "first.hst", tmp_path / "second.hst"
    text = as_text(random_trace(5, 250_000, 700, ALL_SIZES))
    heapsim("import", "-", "-o", first, input=text)
    dumped = heapsim("dump", first).stdout
    assert dumped == heapsim("dump", "-", input=text).stdout
    heapsim("import", "-", "-o", second, input=dumped)
    assert first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize(
    "saved",
    [
        SAMPLE.replace(b"\n", b"\r\n"),
        SAMPLE.replace(b"\n", b"\r"),
        b"\xef\xbb\xbf" + SAMPLE,
        SAMPLE.rstrip(),
        SAMPLE.replace(b"\n", b"  # a comment\n\n \t"),
        SAMPLE.replace(b"link 1 12", b"LINK\t0X1\t 0xC").replace(b"zeroed", b"Zeroed"),
        gzip.compress(SAMPLE),
    ],
    ids=["crlf", "cr", "bom", "no-final-newline", "comments", "case-and-tabs", "gzip"],
)
def test_text_as_people_save_it(heapsim, tmp_path, saved):
    path = tmp_path / "my trace.txt"
    path.write_bytes(saved)
    assert heapsim("dump", path).stdout == SAMPLE.decode()


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbfbase = modern\r\nl3 = 64M,16,64\r\n",
        b"\nBASE\t=\tModern\n\n\tL3=64m, 16, 64 # ours\n",
        b"base = modern\nl3 = 64MB,16,64",
        b"base = modern\rl3 = 64 MiB,16,64\r",
    ],
)
def test_a_machine_file_as_people_save_it(heapsim, tmp_path, saved):
    path = tmp_path / "my machine"
    path.write_bytes(saved)
    (tmp_path / "t").write_bytes(SAMPLE)
    heapsim("sweep", tmp_path / "t", "-o", tmp_path, "--managers", "lea", "--machine", path)
    machine = json.loads((tmp_path / "sweep.json").read_text())["machine"]
    assert (machine["cpi"], machine["l3"]["bytes"]) == (0.4, 64 * 2**20)


@pytest.mark.parametrize(
    ("saved", "shown"), [("größe 新".encode(), "größe 新"), (b'=caf\xe9,"x"', '=caf\ufffd,"x"')]
)
def test_any_site_or_note_makes_valid_json(heapsim, tmp_path, saved, shown):
    (tmp_path / "t").write_bytes(b"note key %b\nnew 1 8 %b\n" % (saved, saved))
    assert heapsim.json("info", tmp_path / "t")["notes"] == {"key": shown}
    assert heapsim.json("oracle", tmp_path / "t", "--sites")["sites"][0]["site"] == shown


def test_any_trace_name_stays_text_in_every_table(heapsim, tmp_path):
    cells = {
        "=1+1": "'=1+1",
        '+a,"b"': '\'+a,"b"',
        "-a\nb": "'-a\nb",
        "@caf\udce9": "'@caf\ufffd",
        "\ta\x1b": "'\ta\x1b",
    }
    for name in cells:
        (tmp_path / name).write_text("new 1 4000\nroot 0 1\n" * 300)
    traces, folder = [tmp_path / name for name in cells], tmp_path / "sweep"
    heapsim("sweep", *traces, "-o", folder, "--managers", "semispace", "--heaps", "2x")
    for table in ("results", "paging", "pauses", "utilisation"):
        with open(folder / f"{table}.csv", encoding="utf-8", newline="") as file:
            assert {row["trace"] for row in csv.DictReader(file)} == set(cells.values())
    assert len(json.loads((folder / "sweep.json").read_bytes())["traces"]) == len(cells)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("lod 1 0 8", "unknown event 'lod'"),
        ("load 9 0 8", "unknown ID 9"),
        ("link 1 0 9", "unknown TARGET 9"),
        ("load 1 12 8", "outside the object"),
        ("load 1 18446744073709551615 2", "outside the object"),
        ("load 1 0", "BYTES is missing"),
        ("load 1 0 8 8", "unexpected '8'"),
        ("load 1 -1 8", "OFFSET is '-1'"),
        ("new 3 1e3", "BYTES is '1e3'"),
        ("new 18446744073709551616 8", "at most 64 bits"),
        ("new 0 8", "ID 0"),
        ("new 3 0x1000000001", "limit of 64 GB"),
        ("link 1 4 1", "not aligned"),
        ("use 2", "after its free"),
        ("free 2", "after its free"),
        ("root 0 2", "after its free"),
        ("realloc 3 8 2", "after its free"),
        ("discard 2 0 8", "after its free"),
        ("discard 1 8 9", "outside the object"),
        ("touch 0x4000000000 1", "limit of 256 GB"),
        ("release 1 0xffffffffffffffff", "limit of 256 GB"),
        ("mallopt -1 2147483648", "does not fit an int"),
        ("layout 0 8", "must come first"),
        ("as 4", "unknown class 4"),
        ("class 1 align 24", "power of two"),
        ("class 1 pointers 8 0", "out of order"),
        ("work 0xffffffffffffffff", "limit"),
        ("use\0 1", "zero byte"),
        pytest.param("new 3 8 " + "x" * 2**20, "longer than the limit", id="long line"),
    ],
)
def test_a_bad_line_is_named_and_the_old_output_kept(heapsim, tmp_path, line, cause):
    output = tmp_path / "t.hst"
    output.write_text("earlier")
    message = heapsim.error(
        "import", "-", "-o", output, input=f"new 1 16\nnew 2 8\nfree 2\n{line}\n"
    )
    assert "line 4" in message
    assert cause in message
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def frame_starts(trace):
    starts = [12]
    while (start := starts[-1] + 16 + struct.unpack_from("<I", trace, starts[-1])[0]) < len(trace):
        starts.append(start)
    return starts


@pytest.mark.parametrize("version", [1, 2])
def test_every_flipped_byte_and_every_truncation_is_refused(heapsim, tmp_path, version):
    whole = (DATA / f"version-{version}.hst").read_bytes()
    path, end = tmp_path / "t.hst", frame_starts(whole)[-1]
    for place in range(len(whole)):
        path.write_bytes(whole[:place])
        assert "truncated" in heapsim.error("info", path)
        path.write_bytes(
            whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :]
        )
        where = "byte" if place < 12 else f"block {1 + (place >= end)} at byte"
        assert re.search(f"t.hst: .*{where}", message := heapsim.error("info", path))
        assert "damaged" in message
    path.write_bytes(whole + whole)
    assert "follow the end" in heapsim.error("info", path)


@pytest.fixture(scope="module")
def three_blocks(heapsim, tmp_path_factory):
    path = tmp_path_factory.mktemp("salvage") / "whole.hst"
    heapsim("import", "-", "-o", path, input="".join(f"new {n} {n}\n" for n in range(1, 300_000)))
    return path.read_bytes()


@pytest.mark.parametrize("blocks", [1, 2, 3])
@pytest.mark.parametrize("harm", ["truncated", "damaged"])
def test_salvage_keeps_the_blocks_before_the_damage(heapsim, tmp_path, three_blocks, blocks, harm):
    place = frame_starts(three_blocks)[blocks] + 10
    rest = bytes([three_blocks[place] ^ 1]) + three_blocks[place + 1 :]
    (tmp_path / "bad").write_bytes(three_blocks[:place] + (rest if harm == "damaged" else b""))
    heapsim("import", "--salvage", tmp_path / "bad", "-o", tmp_path / "t.hst")
    info = heapsim.json("info", tmp_path / "t.hst")
    objects = min(blocks * (2**17 - 1), 299_999)
    assert (info["objects"], info["allocated_bytes"]) == (objects, objects * (objects + 1) // 2)
    assert info["partial"]
    assert re.match(rf"block {blocks + 1} at byte \d+: {harm}", info["notes"]["partial"])


def test_every_command_warns_of_a_partial_trace(heapsim, tmp_path):
    bad, trace = tmp_path / "bad", tmp_path / "t.hst"
    heapsim("import", "-", "-o", bad, input="new 1 4000\nroot 0 1\n" * 3000)
    bad.write_bytes(bad.read_bytes()[:-1])
    assert "is partial" in heapsim("import", "--salvage", bad, "-o", trace).stderr
    for command, *options in [
        *(["info"], ["dump"], ["oracle"], ["oracle", "--csv"], ["counts"]),
        ["run", "--manager", "lea"],
        ["sweep", "--managers", "lea", "-o", tmp_path / "sweep"],
        ["import", "-o", tmp_path / "copy.hst"],
    ]:
        assert heapsim(command, trace, *options).stderr.count("is partial") == 1


def test_salvage_marks_no_whole_trace_and_makes_no_empty_one(heapsim, tmp_path):
    whole, salvage = DATA / "version-1.hst", ("import", "--salvage", "-o", tmp_path / "t.hst")
    (tmp_path / "bad").write_bytes(whole.read_bytes()[:40])
    assert "nothing can be salvaged" in heapsim.error(*salvage, tmp_path / "bad")
    assert heapsim(*salvage, whole).stderr == ""
    assert not heapsim.json("info", tmp_path / "t.hst")["partial"]


@pytest.mark.parametrize("packer", ["cat", "gzip", "zstd"])
def test_salvage_keeps_the_whole_lines_of_truncated_text(heapsim, tmp_path, packer):
    text = "".join(f"new {number} {number**2}\n" for number in range(1, 60_000))
    packed = subprocess.run([packer], input=text.encode(), capture_output=True, check=True).stdout
    (tmp_path / "bad").write_bytes(packed[:-3000])
    if packer != "cat":
        assert f"{packer} data is truncated" in heapsim.error("info", tmp_path / "bad")
    heapsim("import", "--salvage", tmp_path / "bad", "-o", tmp_path / "t.hst")
    kept, cause = heapsim("dump", tmp_path / "t.hst").stdout.split("note partial ")
    assert text.startswith(kept)
    assert len(kept) > len(text) * 0.8
    assert "truncated" in cause


def test_a_binary_trace_may_be_packed_again(heapsim, tmp_path):
    subprocess.run(["zstd", "-q", DATA / "version-1.hst", "-o", tmp_path / "t.zst"], check=True)
    assert heapsim.json("info", tmp_path / "t.zst")["objects"] == 3


def test_truncated_gzip_is_refused(heapsim, tmp_path):
    (tmp_path / "t.gz").write_bytes(gzip.compress(SAMPLE)[:-5])
    assert "truncated" in heapsim.error("info", tmp_path / "t.gz")


def test_an_output_that_is_the_input_is_refused(heapsim, tmp_path):
    (tmp_path / "t").write_bytes(SAMPLE)
    (tmp_path / "link").symlink_to("t")
    assert "both" in heapsim.error("import", tmp_path / "t", "-o", tmp_path / "link", status=2)


def test_a_full_disk_is_an_error_and_leaves_nothing(heapsim, tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

    command = [heapsim.path, "import", DATA / "every-event.txt", "-o", tmp_path / "t.hst"]
    result = subprocess.run(command, preexec_fn=limit_files, capture_output=True, text=True)
    assert (result.returncode, os.listdir(tmp_path)) == (1, [])
    assert "cannot write" in result.stderr


def test_the_tape_cache_is_only_a_cache(heapsim, tmp_path):
    trace, cache = tmp_path / "t.txt", tmp_path / "cache"
    trace.write_text("new 1 64\nload 1 8 8\n" * 110_000)
    command = ("run", trace, "--manager", "lea")
    expected = heapsim.json(*command, env={"HEAPSIM_CACHE": "/dev/null/none"})
    for _ in range(2):
        assert heapsim.json(*command, env={"HEAPSIM_CACHE": str(cache)}) == expected
    (tape,) = cache.iterdir()
    tape.write_bytes(tape.read_bytes()[:20] + b"damage" + tape.read_bytes()[26:])
    assert "damaged" in heapsim.error(*command, env={"HEAPSIM_CACHE": str(cache)})
    assert heapsim.json(*command, env={"HEAPSIM_CACHE": str(cache)}) == expected
