"""Puts a report in its folder, marked so that sim/sweep/folder.c can tell it from others."""

import hashlib
import signal
import uuid
from collections.abc import Sequence
from pathlib import Path

FIGURE_MARK = "Drawn by heapsim report"
INTERRUPTIONS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT}


def sealed(page: str) -> bytes:
    """With a last line, a comment in both Markdown and HTML, that shows if the page is edited."""
    body = f"{page}\n".encode(errors="replace")
    return body + f"<!-- heapsim report, SHA-256 {hashlib.sha256(body).hexdigest()} -->\n".encode()


def sealed_json(text: str) -> bytes:
    """The same for an indented object, with a last member."""
    body = (text.removesuffix("\n}") + ",\n").encode()
    return body + f'  "heapsim_sha256": "{hashlib.sha256(body).hexdigest()}"\n}}\n'.encode()


def replace_report(folder: Path, old_names: Sequence[str], files: dict[str, bytes]) -> None:
    """The old report stays until the new one is on the disk, and no file is ever half written."""
    staged = {name: folder / f".{uuid.uuid4()}.partial" for name in files}
    allowed = signal.pthread_sigmask(signal.SIG_BLOCK, INTERRUPTIONS)
    try:
        for name, path in staged.items():
            path.write_bytes(files[name])
        for name in old_names:
            (folder / name).unlink(missing_ok=True)
        for name, path in staged.items():
            path.replace(folder / name)
    finally:
        for path in staged.values():
            path.unlink(missing_ok=True)
        signal.pthread_sigmask(signal.SIG_SETMASK, allowed)
