"""The parent's side of the pipe to a worker."""

import atexit
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

_PROGRAM = "import sys; sys.path[:] = sys.argv[2:]; from reportgen.workers.serving import serve; serve(sys.argv[1])"


class Worker:
    """Calls the functions of one module of this package, in turn. `failure` explains an exit status."""

    def __init__(self, module: str, failure: Callable[[int], Exception]) -> None:
        self._module, self._failure = f"{__package__}.{module}", failure
        self._children: dict[int, _Child] = {}

    def start(self) -> None:
        """Lets the module load while other work goes on. A process that has ended is replaced."""
        # A forked process has neither its parent's thread nor a right to its pipes.
        if os.getpid() not in self._children or self._children[os.getpid()].has_ended:
            self._children[os.getpid()] = _Child(self._module, self._failure)

    def call(self, name: str, *arguments: object) -> Future[Any]:
        if os.getpid() not in self._children:
            self.start()
        return self._children[os.getpid()].call(pickle.dumps((name, arguments)))


class _Child:
    def __init__(self, module: str, failure: Callable[[int], Exception]) -> None:
        command = [sys.executable, "-P", "-c", _PROGRAM, module, *sys.path]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self._calls, self._failure = ThreadPoolExecutor(1), failure
        atexit.register(self._close)

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def call(self, request: bytes) -> Future[Any]:
        return self._calls.submit(self._answer, request)

    def _answer(self, request: bytes) -> object:
        assert self._process.stdin
        assert self._process.stdout
        try:
            self._process.stdin.write(request)
            self._process.stdin.flush()
            answer = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self._process.kill()
            raise self._failure(self._process.wait()) from error
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _close(self) -> None:
        # A forked process may hold its input open, so the child would not see that close.
        self._process.kill()
        with suppress(OSError), self._process:
            pass
