"""Has the page printed in a process of its own, while the other formats are written."""

import logging
from collections.abc import Callable, Iterable

from reportgen.errors import CannotDrawError, InputError, Problem, listing

from .printing import OutsideAddressError, Page, Printed
from .process import Worker

_INSTALL_PANGO = (
    "Install Pango. Linux: `apt install libpango-1.0-0 libpangoft2-1.0-0` or `dnf install pango`. "
    "macOS: `brew install pango`. Windows: install MSYS2 and run `pacman -S mingw-w64-x86_64-pango`. "
    "Or leave the PDF out with `--format html`."
)


def _failure(status: int) -> CannotDrawError:
    message = f"the PDF cannot be printed, because the process that prints it ended with status {status}"
    remedy = "Check that there is free memory; then run `reportgen render results.json --out DIR`."
    return CannotDrawError(Problem(message, remedy))


_printer = Worker("printing", _failure)


def start() -> Callable[[], None]:
    """Starts to load WeasyPrint. What is returned waits for that, and reports a missing Pango."""
    _printer.start()
    loading = _printer.call("load")

    def wait() -> None:
        try:
            loading.result()
        except OSError as error:
            message = "A PDF needs the Pango library, which could not be loaded."
            raise InputError(Problem(message, _INSTALL_PANGO)) from error

    return wait


def to_pdf(page: Page, overrides: Iterable[str]) -> Callable[[], bytes]:
    """What is returned waits for the file. `overrides` name the templates that an error would blame."""
    printing = _printer.call("print_page", page)

    def wait() -> bytes:
        try:
            printed: Printed = printing.result()
        except OutsideAddressError as error:
            message = f"A template asks for {str(error)[:100]!r}, but a report loads nothing from outside."
            raise InputError(Problem(message, "Embed it as a data: URL.", ", ".join(overrides))) from error
        for level, complaint in printed.complaints:
            logging.getLogger("weasyprint").log(level, "%s", complaint)
        if printed.missing:
            logging.getLogger("reportgen").warning(
                "No installed font has %s, so the PDF shows boxes there and meets neither PDF/A nor PDF/UA. "
                "Install a font for that script, such as one of the Noto family, and run again.",
                listing(sorted(printed.missing)),
            )
        return printed.pdf

    return wait
