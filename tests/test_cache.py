"""The `cache` command against a list-based LRU, and against Cachegrind."""

import gzip
import random
import re
import subprocess

import pytest


def plain_misses(references, geometries):
    sets = [{} for _ in geometries]
    misses = [0, 0, 0]
    first_line = geometries[0][2]
    for address, length in references:
        for start in [
            address,
            *range(address - address % first_line + first_line, address + length, first_line),
        ]:
            for level, (size, ways, line) in enumerate(geometries):
                held = sets[level].setdefault(start // line % (size // ways // line), [])
                hit = start // line in held
                held[:] = [start // line, *(each for each in held if each != start // line)][:ways]
                if hit:
                    break
                misses[level] += 1
    return dict(zip(["l1", "l2", "l3"], misses, strict=True))


@pytest.mark.parametrize("seed", range(25))
def test_any_geometry_equals_a_list(heapsim, seed):
    generator = random.Random(seed)
    geometries = []
    for level in range(1 + seed % 3):
        ways, line = generator.randint(1, 20), 2 ** generator.randint(3, 7)
        geometries.append((generator.randint(1, 9 * 4**level) * ways * line, ways, line))
    base = generator.choice([0, 2**47, 2**64 - 2**20])
    references = [
        (base + generator.randrange(2 ** generator.randint(8, 17)), generator.choice([1, 4, 8, 32]))
        for _ in range(4000)
    ]
    options = [
        f"--l{level + 1}={','.join(map(str, each))}" for level, each in enumerate(geometries)
    ]
    lackey = "==1== Lackey\n" + "".join(
        f"I  4000,3\n {generator.choice('LSM')} {at:08x},{size}\n" for at, size in references
    )
    din = "".join(f"2 4000\n{generator.choice('01')} {at:x} a comment\n" for at, _ in references)
    extended = "".join(
        f"{generator.choice('rwm')} 0x{at:X} {size:x}\r\n" for at, size in references
    )
    for text, meant in [
        (lackey, references),
        (extended, references),
        (din, [(at, 1) for at, _ in references]),
    ]:
        assert heapsim.json("cache", "-", *options, input=text) == {
            "references": 4000,
            "misses": plain_misses(meant, geometries),
        }


def test_l1_misses_are_within_one_percent_of_cachegrinds(heapsim, tmp_path):
    (tmp_path / "words").write_text("".join(f"{each * 7919 % 3001}\n" for each in range(3000)))
    program = ["gzip", "-kf", "words"]
    valgrind = {"cwd": tmp_path, "check": True, "capture_output": True, "text": True}
    subprocess.run(
        ["valgrind", "--tool=lackey", "--trace-mem=yes", "--log-file=log", *program], **valgrind
    )
    for geometry in ("32768,2,128", "49152,12,64"):
        summary = subprocess.run(
            ["valgrind", "--tool=cachegrind", "--cache-sim=yes", f"--D1={geometry}", *program],
            **valgrind,
        ).stderr
        expected = int(re.search(r"D1  misses: +([\d,]+)", summary)[1].replace(",", ""))
        misses = heapsim.json("cache", tmp_path / "log", "--l1", geometry)["misses"]["l1"]
        assert misses == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    "text",
    [
        b"==1== Lackey\n L a0,8\n S 4a0,8\n M a8,4\n",
        b"0 a0\n1 4a0\n0 a8\n",
        b"r a0 8\nw 4a0 8\nr a8 4\n",
    ],
    ids=["lackey", "din", "extended-din"],
)
def test_references_as_people_save_them(heapsim, tmp_path, text):
    path = tmp_path / "my références"
    for saved in [
        b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
        text.replace(b" ", b"\t").replace(b"\n", b"\n\n"),
        text.swapcase().rstrip(),
        gzip.compress(text),
    ]:
        path.write_bytes(saved)
        result = heapsim.json("cache", path, "--l1", "1KiB,1,64", "--l2", "64kb, 2, 64")
        assert result == {"references": 3, "misses": {"l1": 3, "l2": 2, "l3": 0}}


@pytest.mark.parametrize(
    "record, first_level, second_level",
    [
        ("4 0", 5, 4),
        ("v 0 0", 5, 4),
        ("5 104", 4, 3),
        ("v 100 400", 4, 3),
        ("5 140", 3, 3),  # only the second level's longer line holds it; see the last reference
        ("5 900", 3, 2),
        ("c 0 0", 3, 2),
    ],
)
def test_din_flushes_and_invalidations(heapsim, record, first_level, second_level):
    caches = ["--l1", "256,4,64", "--l2", "1K,2,128"]
    text = f"0 100\n0 200\n{record}\n0 100\n0 200\n0 140\n"
    assert heapsim.json("cache", "-", *caches, input=text) == {
        "references": 5,
        "misses": {"l1": first_level, "l2": second_level, "l3": 0},
    }


def test_an_invalidated_way_is_filled_before_any_line_is_evicted(heapsim):
    text = "0 0\n0 40\n5 40\n0 80\n0 0\n"
    assert heapsim.json("cache", "-", "--l1", "128,2,64", input=text)["misses"]["l1"] == 3


@pytest.mark.parametrize("line", ["L 40", "L zz,8", "0", "7 40", "L 40,0", "4", "v 40", "hello"])
def test_a_bad_reference_is_named(heapsim, line):
    assert "line 2" in heapsim.error("cache", "-", "--l1", "1K,1,64", input=f"0 40\n{line}\n")


@pytest.mark.parametrize("geometry", ["32K,8", "32K,7,64", "32K,8,48", "0,1,64", "1T,8,64"])
def test_a_bad_geometry_is_bad_usage(heapsim, geometry):
    assert geometry in heapsim.error("cache", "-", "--l1", geometry, status=2, input="")
