"""Runs and times work in this process and in Java, by one protocol: warm up, then take one-second means."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE

import numpy as np
import torch

from peers import Arrays, Variants

THREADS = 2
MEASUREMENTS = 5
TURNS, TURN_SECONDS = 5, 0.25
TARGET = Path(__file__).parent / "target"
VECTOR_API = ("--add-modules=jdk.incubator.vector",)


@dataclass(frozen=True)
class Times:
    """Milliseconds for one call."""

    what: str
    values: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.values)


def mean_time(work: Callable[[], object], seconds: float, clock: Callable[[], float] = time.perf_counter) -> float:
    start, calls = clock(), 0
    while not calls or clock() - start < seconds:
        work()
        calls += 1
    return 1e3 * (clock() - start) / calls


def fastest(variants: Variants) -> Times:
    """The variants have each run once already, to be checked."""
    name = min(variants, key=lambda name: mean_time(variants[name], 0.5))
    return Times(name, [mean_time(variants[name], 1) for _ in range(MEASUREMENTS)])


def start_java(
    *arguments: str, flags: Sequence[str] = VECTOR_API, threads: int = THREADS, home: str | None = None
) -> subprocess.Popen:
    home = home or os.environ.get("JAVA_HOME")
    classpath = f"{next(TARGET.glob('psd-benchmark*[0-9].jar'))}{os.pathsep}{(TARGET / 'classpath.txt').read_text()}"
    command = [f"{home}/bin/java" if home else "java", *flags, f"-Dpsd4j.threads={threads}", "-cp", classpath]
    environment = os.environ | {"OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": str(threads)}
    return subprocess.Popen([*command, *arguments], env=environment, stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True)


def java(*arguments: str, **settings) -> str:
    process = start_java(*arguments, **settings)
    output, errors = process.communicate()
    if process.returncode:
        raise RuntimeError(output + errors)
    return output


def in_turns(
    job: str, peer: Callable[[], object], warm_up: float, threads: int, **settings
) -> list[tuple[float, float]]:
    """Pairs of our milliseconds and the peer's, taken alternately. On one thread they are CPU time."""
    torch.set_num_threads(threads)
    clock = time.process_time if threads == 1 else time.perf_counter
    with start_java("org.psd4j.benchmark.Turns", job, threads=threads, **settings) as process:

        def ours(seconds: float) -> float:
            print(seconds, file=process.stdin, flush=True)
            return float(process.stdout.readline().split()[threads == 1])

        ours(warm_up)
        pairs = [(ours(TURN_SECONDS), mean_time(peer, TURN_SECONDS, clock)) for _ in range(TURNS)]
    torch.set_num_threads(THREADS)
    return pairs


def jmh(job: str, warm_ups: int = 4, measurements: int = MEASUREMENTS, **settings) -> Times:
    file = TARGET / "jmh.json"
    options = f"-f 1 -foe true -wi {warm_ups} -w 1 -i {measurements} -r 1 -p job={job} -rf json -rff".split()
    java("org.openjdk.jmh.Main", *options, str(file), **settings)
    return Times(job, json.loads(file.read_text())[0]["primaryMetric"]["rawData"][0])


def exported(*jobs: str, **settings) -> list[Arrays]:
    """Each job's inputs, weights and result."""
    java("org.psd4j.benchmark.Export", str(TARGET / "arrays"), *jobs, **settings)
    folders = (TARGET / "arrays" / job.replace(":", "-") for job in jobs)
    return [{file.stem: torch.from_numpy(np.load(file)) for file in folder.glob("*.npy")} for folder in folders]
