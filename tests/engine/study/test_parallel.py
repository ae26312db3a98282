import math
import multiprocessing
import os
import time

import pytest

from pilehit.engine.errors import UserError
from pilehit.engine.study.parallel import in_parallel


def test_every_task_gets_its_result():
    batches = list(in_parallel(math.sqrt, range(30)))
    assert sorted(item for batch in batches for item in batch.items()) == [
        (n, math.sqrt(n)) for n in range(30)
    ]


def test_a_tasks_error_is_raised_here():
    with pytest.raises(ValueError):
        list(in_parallel(math.sqrt, [-1]))


def test_a_helper_that_dies_is_reported():
    with pytest.raises(UserError, match="process was ended"):
        list(in_parallel(os._exit, [1]))


def test_closing_ends_helpers_in_mid_task():
    before = set(multiprocessing.active_children())
    job = in_parallel(time.sleep, [1000])
    assert next(job) == {}
    job.close()
    assert set(multiprocessing.active_children()) <= before
