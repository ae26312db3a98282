"""Runs one function on many tasks in other processes.

Small networks spend their time in the interpreter, so threads would only take turns, with each
other and with the window. Unlike the standard pools, these helpers can be stopped in mid-task
and end by themselves if the program is killed.
"""

import os
import signal
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from multiprocessing import get_context
from multiprocessing.connection import wait
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from pilehit.engine.errors import UserError

Task = TypeVar("Task")
Result = TypeVar("Result")

MOST_HELPERS = 8  # each takes about 50 MB
PATIENCE_S = 0.05


def in_parallel(
    function: Callable[[Task], Result], tasks: Sequence[Task]
) -> Generator[dict[Task, Result], None, None]:
    """Yields the results that have newly arrived, often and even if there are none.

    The function is sent to each helper once, so bind large data to it with `partial`.
    """
    waiting = iter(tasks)
    with _helpers(min(os.cpu_count() or 1, MOST_HELPERS, len(tasks))) as idle:
        busy: dict[Any, Task] = {}
        for pipe in idle:
            pipe.send(function)
        while True:
            for pipe, task in zip(idle, islice(waiting, len(idle)), strict=False):
                pipe.send(task)
                busy[pipe] = task
            if not busy:
                return
            idle = wait(list(busy), PATIENCE_S)
            yield {busy.pop(pipe): _result(pipe) for pipe in idle}


@contextmanager
def _helpers(count: int) -> Iterator[list[Any]]:
    context = get_context("spawn")  # Windows has nothing else, and a fork would copy Qt's locks
    processes, pipes = [], []
    try:
        for _ in range(count):
            ours, theirs = context.Pipe()
            pipes.append(ours)
            with theirs:
                process = context.Process(target=_serve, args=(theirs,), daemon=True)
                process.start()
            processes.append(process)
        yield pipes
    except (EOFError, ConnectionError) as error:
        raise UserError("a training process was ended, perhaps for lack of memory") from error
    finally:
        for process in processes:
            process.kill()
            process.join()
        for pipe in pipes:
            pipe.close()


def _result(pipe: Any) -> Any:
    if isinstance(result := pipe.recv(), Exception):
        raise result
    return result


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the main process's to handle
    with suppress(EOFError, ConnectionError):
        function = pipe.recv()
        threadpool_limits(1)
        while True:
            task = pipe.recv()
            try:
                result = function(task)
            except Exception as error:
                result = error
            pipe.send(result)
