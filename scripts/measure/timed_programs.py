"""The native programs whose time is held against real runs. Each is one process, and reads no input
but its files."""

import random
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from .subjects import CPP, git
from .tools import BUILD, WORKLOAD, output_of, run_workload

PYTHON = """
import json, random
random.seed(1)
rows = [{"id": n, "name": f"user{n}", "scores": [random.random() for _ in range(4)]}
        for n in range(45000)]
print(len(json.loads(json.dumps(rows))))
"""
BASE64 = """
import binascii
payload = b"0123456789abcdef" * 40000
print(sum(len(('{"data":"' + binascii.b2a_base64(payload).decode() + '"}').encode())
          for _ in range(150)))
"""
PERL = (
    'my %h; push @{$h{"key" . $_ % 110000}}, "value$_" for 1 .. 300000; print scalar sort keys %h'
)
LUA = """
local rows = {}
for n = 1, 400000 do rows[n % 200000 + 1] = {id = n, name = "user" .. n} end
local sum = 0
for _, row in ipairs(rows) do sum = sum + #row.name end
print(sum)
"""
JQ = '[range(90000) | {id: ., name: "user\\(.)", group: (. % 50)}] | group_by(.group) | length'
AWK = "{ for (n = 1; n < NF; n++) pairs[$n, $(n + 1)]++ } END { print length(pairs) }"
BUFFERS = """
#include <stdlib.h>
#include <string.h>
int main(void) {
    for (int round = 0; round < 12; round++) {
        char *volatile buffer = malloc(40 << 20);
        memset(buffer, round, 40 << 20);
        free(buffer);
    }
}
"""
TCL = """
for {set n 0} {$n < 160000} {incr n} { dict set rows key$n [list $n "value $n" [expr {$n * 7}]] }
puts [llength [lsort [dict keys $rows]]]
"""
CMAKE = """
foreach(n RANGE 30000)
  string(TOUPPER "target_${n}" name)
  math(EXPR group "${n} % 500")
  list(APPEND group_${group} ${name})
endforeach()
"""
BC = "scale = 900\n4 * a(1)\nquit\n"


class Program(NamedTuple):
    name: str
    command: Callable[..., list[object]]  # takes the words that go before it
    is_unseen: bool = False  # it was first simulated when the model had been frozen


def plain(name: str, *words: object, is_unseen: bool = False) -> Program:
    return Program(name, lambda *prefix: [*prefix, *words], is_unseen)


def workload(name: str) -> Program:
    output_of(WORKLOAD, "prepare", name, BUILD / "inputs" / name)
    return Program(name, lambda *prefix: run_workload(name, *prefix))


def words(count: int, vocabulary: int) -> list[str]:
    chance = random.Random(1)
    return [f"{chance.randrange(vocabulary) * 2654435761 % 2**40:x}" for _ in range(count)]


def lines_of(items: list[str], length: int) -> str:
    return "".join(" ".join(items[at : at + length]) + "\n" for at in range(0, len(items), length))


def write_inputs(folder: Path) -> None:
    texts = {
        "pairs.txt": lines_of(words(330_000, 3000), 10),
        "words.txt": lines_of(words(500_000, 2_000_000), 10),
        "lines.txt": lines_of(words(1_500_000, 2_000_000), 3),
        "rows.xml": "<rows>{}</rows>".format(
            "".join(
                f'<row id="{number}"><name>{word}</name><size>{number % 97}</size></row>\n'
                for number, word in enumerate(words(110_000, 2_000_000))
            )
        ),
        "index.cpp": CPP.replace("<iostream>", "<fstream>\n#include <iostream>")
        .replace(
            "main() {", "main(int, char **arguments) {\n    std::ifstream input(arguments[1]);"
        )
        .replace("std::cin", "input"),
        "buffers.c": BUFFERS,
        "rows.tcl": TCL,
        "lists.cmake": CMAKE,
        "pi.bc": BC,
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    output_of("cc", "-O1", "-fno-builtin", folder / "buffers.c", "-o", folder / "buffers")
    output_of("g++", "-std=c++23", "-O2", folder / "index.cpp", "-o", folder / "index")
    output_of("g++", "-std=c++23", "-E", folder / "index.cpp", "-o", folder / "index.ii")
    git(folder)


def timed_programs() -> list[Program]:
    """Their inputs are made once, in the build folder."""
    folder = BUILD / "inputs/timed"
    if not (folder / "history").exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_inputs(folder)
    compiler = output_of("g++", "-print-prog-name=cc1plus").strip()
    compile_it = ["-fpreprocessed", "-quiet", "-std=c++23", folder / "index.ii", "-o", "/dev/null"]
    return [
        workload("sqlite"),
        workload("xsltproc"),
        plain("gawk", "gawk", AWK, folder / "pairs.txt"),
        plain("python", "/usr/bin/python3", "-c", PYTHON),
        plain("base64", "/usr/bin/python3", "-c", BASE64),
        plain("perl", "perl", "-e", PERL),
        plain("lua", "lua5.4", "-e", LUA),
        plain("jq", "jq", "-n", JQ),
        plain("cc1plus", compiler, *compile_it),
        plain("git", "git", "-C", folder / "history", "log", "--stat", "-700", "main"),
        plain("buffers", folder / "buffers"),
        plain(
            "xmllint",
            "xmllint",
            "--xpath",
            "count(//row[size=7])",
            folder / "rows.xml",
            is_unseen=True,
        ),
        plain("index", folder / "index", folder / "words.txt", is_unseen=True),
        plain("tclsh", "tclsh", folder / "rows.tcl", is_unseen=True),
        plain("sort", "sort", "--parallel=1", folder / "lines.txt", is_unseen=True),
        plain("cmake", "cmake", "-P", folder / "lists.cmake", is_unseen=True),
        plain("bc", "bc", "-l", folder / "pi.bc", is_unseen=True),
    ]
