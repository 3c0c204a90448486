"""Spread work over cores, or over a Dask cluster, through joblib."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.parallel import get_active_backend
from threadpoolctl import threadpool_limits

from heacore.errors import InputError
from heacore.progress import Progress, silent

T = TypeVar("T")


def parallel(
    function: Callable[..., T],
    tasks: Sequence[tuple[Any, ...]],
    progress: Progress = silent,
    message: str = "",
    *,
    threads: bool = True,
) -> Iterator[T]:
    """Yield `function(*task)` in order, reporting each. Tasks carry their own seeds.

    Pass `threads=False` for pure-Python work, which needs processes.
    """
    pool = Parallel(_workers(len(tasks)), prefer="threads" if threads else "processes", return_as="generator")
    with threadpool_limits(1):  # BLAS threads would fight the workers and change the rounding.
        for done, outcome in enumerate(pool(delayed(function)(*task) for task in tasks), 1):
            progress(done / len(tasks), f"{message}: {done} of {len(tasks)}")
            yield outcome


def _workers(tasks: int) -> int:
    if hasattr(get_active_backend()[0], "client"):  # On a cluster, use all of it.
        return -1
    workers = os.environ.get("HEACORE_WORKERS", "").strip() or str(min(cpu_count(), 8))
    if not workers.isdecimal() or not int(workers):
        raise InputError(f"HEACORE_WORKERS must be a whole number of at least 1, not '{workers}'.")
    return int(workers) if tasks > 1 else 1  # One task is done sooner than a worker can start.


@contextmanager
def cluster(address: str | None = None) -> Iterator[None]:
    """Send parallel work to the Dask scheduler at this address, or at `HEACORE_SCHEDULER`."""
    if not (address := address or os.environ.get("HEACORE_SCHEDULER")):
        yield
        return
    try:
        from distributed import Client

        client = Client(address, timeout=10)
    except ImportError:
        raise InputError('A cluster needs Dask. In the checkout, run: pip install ".[dask]"') from None
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}. Check the address.") from None
    with client, parallel_config(backend="dask"):
        yield
