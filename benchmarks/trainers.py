"""Time to the same training error: our trainers beside the peers, with equal threads.

python -m benchmarks.trainers [--data FOLDER] [--threads N] [--seeds N]
"""

import argparse
import math
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median

import torch
from threadpoolctl import threadpool_limits

from benchmarks import training_problems
from benchmarks.training_peers import EXACT_PEERS, PEERS, Unsuited
from pilehit.engine.jobs import finish
from pilehit.engine.trainers.training import Settings, train_network

OURS = ("fastlm", "lm", "lbfgs")
EXACT_TARGET = 2
CAP_S = 3.0  # per run; a step that began in time is still finished


class Ended(Exception):
    pass


def ours(trainer, problem, seed, report):
    settings = Settings(trainer, problem.hidden, problem.tanh_outputs, seed, epochs=10**6)
    job = train_network(problem.inputs, problem.targets, settings)
    finish(job, lambda progress: report(progress.detail.train_mse))


def time_to_goal(train, problem, seed, cap_s=CAP_S):
    """Infinite for a run that stalled or reached the cap."""
    start, taken = time.perf_counter(), math.inf

    def report(mse):
        nonlocal taken
        elapsed = time.perf_counter() - start
        if mse <= problem.goal_mse:
            taken = elapsed
        if mse <= problem.goal_mse or elapsed > cap_s:
            raise Ended

    with suppress(Ended):
        train(problem, seed, report)
    return taken


def measure(train, problem, seeds):
    """The median time and a line about it. Gives up after two runs in a row at the cap."""
    times, capped = [], 0
    try:
        while len(times) < seeds and capped < 2:
            start = time.perf_counter()
            times.append(time_to_goal(train, problem, len(times)))
            capped = capped + 1 if time.perf_counter() - start > CAP_S else 0
    except Unsuited as reason:
        return math.inf, f"not run: {reason}"
    middle = median(times)
    shown = f"{1000 * middle:9.1f} ms" if math.isfinite(middle) else "  not solved"
    return middle, f"{shown}  {times.count(math.inf)} of {len(times)} failed"


def verdict(our_s, peer_s, target):
    """A peer that never got there counts as having needed the cap."""
    if math.isinf(our_s):
        return f"undecided within {CAP_S:g} s" if math.isinf(peer_s) else "missed"
    ratio = (CAP_S if math.isinf(peer_s) else peer_s) / our_s
    outcome = f" (target {target}×: {'met' if ratio >= target else 'missed'})" if target else ""
    return f"{'over ' * math.isinf(peer_s)}{ratio:.1f}×{outcome}"


def compare(problem, trainers, seeds):
    print(problem.title)
    medians = {}
    for name, train in trainers.items():
        medians[name], line = measure(train, problem, seeds)
        print(f"  {name:27}{line}", flush=True)
    fastest = min(medians[name] for name in OURS), min(medians[name] for name in PEERS)
    exact = medians["lm"], min(medians[name] for name in EXACT_PEERS)
    print("  fastest against fastest:", verdict(*fastest, problem.target_ratio))
    print("  lm against the fastest exact peer:", verdict(*exact, EXACT_TARGET))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", default="", help="a part of the problems' titles")
    arguments = parser.parse_args()
    problems = training_problems.synthetic()
    if arguments.data.is_dir():
        problems += training_problems.real(arguments.data)
    trainers = {name: partial(ours, name) for name in OURS} | PEERS
    torch.set_num_threads(arguments.threads)
    with threadpool_limits(arguments.threads):
        for train in trainers.values():  # nobody pays for imports and first calls
            time_to_goal(train, problems[0], 0, cap_s=0)
        for problem in problems:
            if arguments.only in problem.title:
                compare(problem, trainers, arguments.seeds)


if __name__ == "__main__":
    main()
