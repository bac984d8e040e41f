"""Independent work on all cores, or on whatever joblib backend the caller has chosen."""

from collections.abc import Callable, Sequence
from typing import Literal, TypeVar

from .progress import progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def parallel_map(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    label: str = "Computing",
    prefer: Literal["threads", "processes"] = "threads",
) -> list[Result]:
    """Results in the order of `items`.

    Threads start at no cost and share the tables, and NumPy releases the interpreter's lock. Each task
    gets one BLAS thread, so that sums are taken in the same order for any number of workers.
    """
    from joblib import Parallel, delayed
    from joblib.parallel import get_active_backend
    from threadpoolctl import threadpool_limits

    workers = get_active_backend()[1] or -1
    with threadpool_limits(1):
        run = Parallel(n_jobs=workers, prefer=prefer, return_as="generator")
        return list(progress(run(delayed(function)(item) for item in items), label, len(items)))
