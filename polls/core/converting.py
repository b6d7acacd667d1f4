"""Uploads are decoded by a process of their own.

A file that crashes or hangs a decoder then takes no web server with it, and the memory goes back when it ends.
The process is given folders. Each holds a file `upload`, and gets the converted parts in `parts/` and then
`outcome.json`. It stops at the first file that it cannot use. This module needs no Django, as both sides use it.
"""

import json
import os
import resource
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

CONVERSION_SECONDS = 300  # for one file
CONVERSION_MEMORY = 2 << 30
# What Python needs to start. The converter reads strangers' files, so it is given no secret.
PASSED_ON = ("PATH", "PYTHONPATH", "PYTHONHOME", "HOME", "LD_LIBRARY_PATH")

Converted = dict[str, Any]


class Unusable(Exception):
    """With the code and parameters of its message, to which the file's name is added."""

    def __init__(self, code: str, **params: Any) -> None:
        self.code, self.params = code, params


@contextmanager
def converting(
    program: Sequence[str], uploads: Sequence[Iterable[bytes]], turn: AbstractContextManager[Any]
) -> Iterator[list[tuple[Path, Converted]]]:
    """Runs a module with its options, holding the lock `turn`. Gives each upload's folder of parts, and its outcome.

    The list ends at an outcome with a `code` and `params`. That code is empty if the converter died of the file.
    """
    with TemporaryDirectory(prefix="rankwell-") as scratch:
        folders = [Path(scratch, str(number)) for number in range(len(uploads))]
        for upload, folder in zip(uploads, folders, strict=True):
            folder.mkdir()
            with (folder / "upload").open("wb") as copy:
                copy.writelines(upload)
        command = [sys.executable, "-P", "-m", *program, *map(str, folders)]
        environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        with turn:
            ended = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        done = []
        for folder in folders:
            done.append((folder / "parts", outcome := _outcome(folder, ended.returncode)))
            if "code" in outcome:
                break
        yield done


def convert_all(convert: Callable[[Path, Path], Converted], folders: Sequence[str]) -> None:
    """All that the converter's process does."""
    os.nice(10)  # voters come first
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (CONVERSION_MEMORY, CONVERSION_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for folder in map(Path, folders):
        signal.alarm(CONVERSION_SECONDS)  # which ends the process, even inside a decoder
        (folder / "parts").mkdir()
        try:
            outcome = convert(folder / "upload", folder / "parts")
        except Unusable as fault:
            outcome = {"code": fault.code, "params": fault.params}
        (folder / "outcome.json").write_text(json.dumps(outcome))
        if "code" in outcome:
            return


def _outcome(folder: Path, status: int) -> Converted:
    if (folder / "outcome.json").exists():
        return json.loads((folder / "outcome.json").read_text())
    if status == -signal.SIGALRM:
        return {"code": "media-too-slow", "params": {"seconds": CONVERSION_SECONDS}}
    if (folder / "parts").exists():
        return {"code": "", "params": {}}
    raise RuntimeError(f"The converter did not start, and ended with status {status}.")
