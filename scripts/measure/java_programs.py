"""The Java programs that are held against real VMs, and their recordings."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from .timing import Usage, usage_of
from .tools import HEAPSIM, ROOT, WORKLOAD, output_of, trace_of, warm_up_runs, workloads

Value = TypeVar("Value")

# Each is in tests/programs, with its warm-up runs.
CASES = {
    "initialiser": ("Initialiser", 0),
    "lazy-table": ("Needs 100 lazy-table", 2),
    "direct-buffers": ("Needs 100 direct-buffers", 0),
    "weak-map": ("Needs 100 weak-map", 0),
    "finalizers": ("Needs 100 finalizers", 0),
    "soft-cache": ("Needs 100 soft-cache", 0),
    "sized-cache": ("Needs 100 sized-cache", 0),
    "dead-local": ("Needs 100 dead-local", 0),
    "workers": ("Needs 100 workers", 0),
}
PROBED_CASES = {"locals": ("Locals", 0), "weak": ("Weak", 0)}
REFERENTS = {kind: (f"Referents {kind}", 0) for kind in ("none", "early", "late", "dead")}
CHURN = {"churn": ("-Xmx500m Churn 30", 0)}

SAXON = "java -jar /usr/share/java/Saxon-HE.jar"

# Outside the suite, and started as Debian has people start them. Each has the workload whose input
# it takes.
OTHERS = {
    "checkstyle": ("javac", "checkstyle -c checks.xml shop"),
    "rhino": ("gcbench-java", "rhino index.js"),
    "bsh": ("gcbench-java", "bsh index.bsh"),
    "saxon": ("xalan", f"{SAXON} -s:catalogue.xml -xsl:catalogue.xsl -o:saxon.html"),
}
# Those again, with 40 MB or more live.
LARGER = {
    "rhino-large": ("gcbench-java", "rhino index.js 100000"),
    "bsh-large": ("gcbench-java", "bsh records.bsh"),
    "saxon-large": ("xalan", f"{SAXON} -s:catalogue.xml -xsl:titles.xsl -o:saxon.html"),
}
OTHER_INPUTS = {
    "titles.xsl": """<xsl:stylesheet version="2.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
<xsl:variable name="all"><xsl:variable name="one" select="/"/>
<xsl:for-each select="1 to 9"><xsl:copy-of select="$one"/></xsl:for-each></xsl:variable>
<xsl:template match="/"><xsl:for-each select="$all//*[not(*)]"><xsl:sort select="."/>
<xsl:if test="position() mod 1000 = 0"><p><xsl:value-of select="."/></p></xsl:if>
</xsl:for-each></xsl:template></xsl:stylesheet>
""",
    "records.bsh": """records = new HashMap();
for (line = 0; line < 6000; line++) {
    text = new StringBuilder();
    text.append(("field" + line + ",").repeat(200));
    records.put(line % 4000, text.toString().split(","));
}
print(records.size());
""",
    "checks.xml": """<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "">
<module name="Checker"><property name="severity" value="warning"/><module name="TreeWalker">
<module name="UnusedImports"/><module name="HiddenField"/><module name="FinalLocalVariable"/>
</module></module>
""",
    "index.js": """var index = {}, lines = Number(arguments[0] || 40000);
for (var line = 0; line < lines; line++) {
    var word = "w" + (line * 7919 % 15000).toString(36);
    (index[word] = index[word] || []).push({line: line, text: word + ":" + line});
}
print(JSON.stringify(index).length);
""",
    "index.bsh": """index = new TreeMap();
for (line = 0; line < 12000; line++) {
    word = "w" + (line * 7919 % 5000);
    if (!index.containsKey(word)) index.put(word, new ArrayList());
    index.get(word).add(new int[100 + line % 50]);
}
print(index.size());
""",
}

SUITE_VERSION = 17


def java_homes() -> dict[int, Path]:
    """By version: those in /usr/lib/jvm, and those that JDKS lists with spaces between."""
    homes = [*Path("/usr/lib/jvm").glob("*"), *map(Path, os.environ.get("JDKS", "").split())]
    releases = {home.resolve(): home / "release" for home in homes}
    texts = {home: path.read_text() for home, path in releases.items() if path.exists()}
    found = {home: re.search(r'JAVA_VERSION="(17|21|25)\b', text) for home, text in texts.items()}
    return dict(sorted((int(match[1]), home) for home, match in found.items() if match))


@dataclass
class Program:
    """A command on one JDK. Its trace, and what real runs have shown, are kept in `store`."""

    name: str
    version: int
    folder: Path
    command: list[str]
    warm_up: int
    store: Path

    @property
    def is_of_suite(self) -> bool:
        return self.version == SUITE_VERSION and self.name in workloads("java")

    @property
    def trace(self) -> Path:
        """The suite's are the Makefile's."""
        return trace_of(self.name) if self.is_of_suite else self._file(".hst")

    def _file(self, suffix: str) -> Path:
        return self.store / f"java-{self.version}" / f"{self.name}{suffix}"

    def remembered(self, key: str, measure: Callable[[], Value]) -> Value:
        """The value must survive JSON."""
        path = self._file(".json")
        known = json.loads(path.read_text()) if path.exists() else {}
        if key not in known:
            known[key] = measure()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(known))
        value: Value = known[key]
        return value

    def _surroundings(self, flags: Sequence[str]) -> dict[str, Any]:
        home = java_homes()[self.version]
        variables = {"LC_ALL": "C.UTF-8", "TZ": "UTC", "JAVA_HOME": str(home)}
        variables["PATH"] = f"{home}/bin:{os.environ['PATH']}"
        if flags:  # they reach the VM through any wrapper
            variables["_JAVA_OPTIONS"] = " ".join(flags)
        return {"cwd": self.folder, "env": os.environ | variables, "stdin": subprocess.DEVNULL}

    def run(self, flags: Sequence[str]) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            self.command,
            capture_output=True,
            errors="replace",
            text=True,
            **self._surroundings(flags),
        )

    def usage(self, *prefix: object, flags: Sequence[str] = ()) -> Usage:
        return usage_of(*prefix, *self.command, **self._surroundings(flags))

    def record(self) -> Usage:
        self.trace.parent.mkdir(parents=True, exist_ok=True)
        options = ["-o", self.trace, f"--warmup={self.warm_up}"]
        return Usage(
            *self.remembered("recording", lambda: self.usage(HEAPSIM, "record", *options, "--"))
        )


def _prepare_case(command: list[str], folder: Path) -> list[str]:
    main = next(word for word in command if not word.startswith("-"))
    if not (folder / f"{main}.class").exists():
        output_of("javac", "--release", "17", "-d", folder, ROOT / f"tests/programs/{main}.java")
    return ["java", "-cp", ".", *command]


def _prepare_workload(name: str, folder: Path) -> list[str]:
    if not folder.exists():
        output_of(WORKLOAD, "prepare", name, folder)
    output_of(WORKLOAD, "run", name, folder, "echo")
    return (folder / "stdout.txt").read_text().split()


def prepare(name: str, version: int, store: Path) -> Program:
    folder, warm_up = store / "inputs" / name, 0
    if case := (CASES | PROBED_CASES | REFERENTS | CHURN).get(name):
        command, warm_up = _prepare_case(case[0].split(), folder), case[1]
    elif other := (OTHERS | LARGER).get(name):
        _prepare_workload(other[0], folder)
        for file, text in OTHER_INPUTS.items():
            (folder / file).write_text(text)
        command = other[1].split()
        if not shutil.which(command[0]):
            sys.exit(f"{command[0]} is not installed")
    else:
        command = _prepare_workload(name, folder)
        warm_up = warm_up_runs(name) if version == SUITE_VERSION else 0
    return Program(name, version, folder, command, warm_up, store / "traces")
