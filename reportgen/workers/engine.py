"""The process that draws charts. Apart, it works while the rest goes on, and its end can be reported."""

import sys
from concurrent.futures import Future
from typing import Any

from reportgen.errors import CannotDrawError, Problem

from .process import Worker

_engine = Worker("converting", lambda status: CannotDrawError(_cause(status)))


def start() -> None:
    _engine.start()


def to_svg(spec: dict[str, Any]) -> Future[str]:
    return _engine.call("to_svg", spec)


def to_png(svg: str, dpi: int) -> Future[bytes]:
    return _engine.call("to_png", svg, dpi)


def to_pdf(svg: str) -> Future[bytes]:
    return _engine.call("to_pdf", svg)


def _cause(status: int) -> Problem:
    again = "run `reportgen render results.json --out DIR`"
    if limit := _address_space_limit():
        return Problem(
            f"charts cannot be drawn, because this process may use only {limit / 2**30:.1f} GB of virtual memory"
            " (`ulimit -v`). The engine that draws them reserves about 64 GB of addresses, of which it uses little",
            f"Where there is no such limit, {again}. On a cluster, ask the scheduler for a limit on resident memory"
            " instead, or run with `--format json`.",
        )
    return Problem(
        f"charts cannot be drawn, because the process that draws them ended with status {status}",
        f"Check that there is free memory and that `import vl_convert` works in this Python; then {again}.",
    )


def _address_space_limit() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if limit == resource.RLIM_INFINITY else limit
