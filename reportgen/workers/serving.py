"""A worker's side of the pipe."""

import gc
import pickle
import sys
import traceback
from importlib import import_module


def serve(module: str) -> None:
    requests, answers = open(0, "rb"), sys.stdout.buffer  # noqa: SIM115
    sys.stdout = sys.stderr  # what a library prints is no answer
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Nearly all that a call makes lives until its end, so a search for garbage before then would find none.
    gc.disable()
    functions = import_module(module)
    while requests.peek(1):
        name, arguments = pickle.load(requests)
        try:
            answer = getattr(functions, name)(*arguments)
        except Exception as error:
            error.add_note(traceback.format_exc())
            answer = error
        pickle.dump(answer, answers)
        answers.flush()
        if gc.get_count()[0] > 500_000:
            gc.collect()


# Python frees a block of its call stack on leaving it, and WeasyPrint's recursion crosses the end of one 100,000 times
# in a report: a seventh of its time. A frame this large brings a block with room for all the calls beneath it.
serve.__code__ = serve.__code__.replace(co_stacksize=2**16)
