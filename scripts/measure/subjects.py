"""The programs whose memory is held against real runs, with their inputs and their loads."""

import random
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from .tools import ROOT, output_of, run_workload

SCENARIOS = [
    "idle_pool",
    "sleeper",
    "untrimmed",
    "trimmed",
    "tuned",
    "discarded",
    "freed_before_use",
    "read_zeros",
    "own_pool",
    "hinted_pool",
    "pool_reused",
    "statics",
    "mapped_file",
    "deep_stack",
    "forked_worker",
    "leak",
    "leaked_list",
    "held_by_frame",
    "held_by_thread",
    "held_by_coroutine",
    "held_by_moved_mapping",
    "held_by_tags",
    "held_unaligned",
]

PYTHON = """
import json, random
random.seed(1)
rows = [{"id": n, "name": f"user{n}", "scores": [random.random() for _ in range(8)]}
        for n in range(25000)]
print(len(json.loads(json.dumps(rows))))
"""
PERL = 'my %h; push @{$h{"key" . $_ % 60000}}, "value$_" for 1 .. 300000; print scalar sort keys %h'
LUA = """
local rows = {}
for n = 1, 400000 do rows[n % 100000 + 1] = {id = n, name = "user" .. n} end
table.sort(rows, function(a, b) return a.id > b.id end)
"""
JQ = '[range(60000) | {id: ., name: "user\\(.)", group: (. % 50)}] | group_by(.group) | length'
CPP = """
#include <iostream>
#include <map>
#include <string>
#include <vector>
int main() {
    std::map<std::string, std::vector<int>> lines;
    int number = 0;
    for (std::string word; std::cin >> word;) lines[word].push_back(++number);
    for (auto &[word, places] : lines) std::cout << word << ' ' << places.size() << '\\n';
}
"""
NGINX = """
daemon off; worker_processes 2; pid nginx.pid; events {{ worker_connections 1024; }}
http {{
    access_log off; gzip on; gzip_min_length 1; gzip_types *;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
    scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; return 200 "{page}"; }}
}}
"""


@dataclass
class Subject:
    """A server has a `load`, after which it is stopped as by Ctrl-C."""

    name: str
    command: list[object]
    load: Callable[[], object] | None = None
    in_workload: bool = False

    def under(self, *prefix: object) -> list[str]:
        words = run_workload(self.name, *prefix) if self.in_workload else [*prefix, *self.command]
        return [str(word) for word in words]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def connect(port: int) -> socket.socket:
    """Waits for the server to start."""
    for _ in range(1200):
        try:
            return socket.create_connection(("127.0.0.1", port))
        except ConnectionRefusedError:
            time.sleep(0.1)
    sys.exit(f"no server came up on port {port}")


def converse(
    port: int, clients: int, rounds: int, request: Callable[[int], bytes], end: bytes
) -> None:
    """In each round every client sends a request, and then each reads its answer up to `end`."""
    with ExitStack() as stack:
        connections = [stack.enter_context(connect(port)) for _ in range(clients)]
        for first in range(0, rounds * clients, clients):
            for number, connection in enumerate(connections, first):
                connection.sendall(request(number))
            for connection in connections:
                answer = b""
                while not answer.endswith(end):
                    answer += connection.recv(1 << 16) or sys.exit("the server hung up")


def value_for(key: int) -> bytes:
    return b"v" * (20 + key * 7919 % 900)


def redis() -> Subject:
    def request(number: int) -> bytes:
        keys = range(100 * number, 100 * number + 100)
        return (
            b"".join(b"SET key%d %s\r\n" % (key % 90001, value_for(key)) for key in keys)
            + b"PING\r\n"
        )

    port = free_port()
    command: list[object] = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    return Subject("redis-server", command, lambda: converse(port, 20, 75, request, b"+PONG\r\n"))


def memcached() -> Subject:
    def request(number: int) -> bytes:
        values = {key: value_for(key) for key in range(50 * number, 50 * number + 50)}
        sets = (
            b"set key%d 0 0 %d noreply\r\n%s\r\n" % (key, len(value), value)
            for key, value in values.items()
        )
        return b"".join(sets) + b"get none\r\n"

    port = free_port()
    command: list[object] = ["memcached", "-u", "nobody", "-l", "127.0.0.1", "-p", port]
    return Subject("memcached", command, lambda: converse(port, 20, 80, request, b"END\r\n"))


def nginx(folder: Path) -> Subject:
    port = free_port()
    (folder / "nginx.conf").write_text(NGINX.format(port=port, page="a page " * 400))
    command: list[object] = ["/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    request = b"GET / HTTP/1.1\r\nHost: localhost\r\nAccept-Encoding: gzip\r\n\r\n"
    return Subject(
        "nginx", command, lambda: converse(port, 400, 5, lambda _: request, b"\r\n0\r\n\r\n")
    )


def git(folder: Path) -> Subject:
    """A history of 1,500 commits to 300 files."""
    chance = random.Random(1)
    files = [[b"line %d\n" % chance.getrandbits(60) for _ in range(400)] for _ in range(300)]
    stream = []
    for commit in range(1500):
        stream.append(
            b"commit refs/heads/main\ncommitter A <a@example.org> %d +0000\ndata 0\n" % commit
        )
        for index in chance.sample(range(len(files)), 4):
            files[index][chance.randrange(400)] = b"edit %d\n" % commit
            text = b"".join(files[index])
            stream.append(b"M 100644 inline file%d\ndata %d\n%s\n" % (index, len(text), text))
    output_of("git", "init", "--bare", folder / "history")
    subprocess.run(
        ["git", "-C", folder / "history", "fast-import", "--quiet"],
        input=b"".join(stream),
        check=True,
    )
    return Subject("git", ["git", "-C", folder / "history", "log", "--stat", "main"])


def programs(folder: Path) -> list[Subject]:
    source = folder / "index.cpp"
    source.write_text(CPP)
    compile_it = ["-std=c++23", "-c", source, "-o", folder / "index.o"]
    return [
        Subject("python3", ["/usr/bin/python3", "-c", PYTHON]),
        Subject("g++", ["g++", *compile_it]),
        Subject("clang++", ["clang++", *compile_it]),
        git(folder),
        redis(),
        memcached(),
        nginx(folder),
        Subject("perl", ["perl", "-e", PERL]),
        Subject("lua", ["lua5.4", "-e", LUA]),
        Subject("jq", ["jq", "-n", JQ]),
        *(Subject(name, [], in_workload=True) for name in ("gawk", "sqlite", "xsltproc")),
    ]


def scenarios(folder: Path) -> list[Subject]:
    program = folder / "memory"
    source = ROOT / "tests/programs/memory.c"
    output_of("cc", "-O1", "-g", "-fno-builtin", "-D_GNU_SOURCE", "-pthread", source, "-o", program)
    return [Subject(name, [program, name]) for name in SCENARIOS]
