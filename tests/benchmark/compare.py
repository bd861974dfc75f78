"""Runs psd4j and its peers in turn on the same inputs, checks that they agree, and prints Markdown tables."""

import argparse
import statistics
import subprocess
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import torch
from torch import Tensor

import peers
import pretraining
import top_k
from peers import Arrays, Variants
from timing import TARGET, THREADS, VECTOR_API, Times, exported, fastest, in_turns, java, jmh, mean_time

# The work, psd4j's job and times, and the peer's name and times.
Row = tuple[str, str | None, Times, str, Times]
INNER_ITERATIONS = (1, 2, 3, 5, 8, 12, 50)
FISTA_TOLERANCES = (100, 70, 50, 35, 25, 15, 10, 5)  # in units of 1e-5
EMBEDDINGS_GOAL = 0.867
ours = cache(jmh)


def require_agreement(name: str, found: Tensor, expected: Tensor) -> None:
    error = (found - expected).abs().max() / expected.abs().max()
    if found.shape != expected.shape or not error < 1e-3:
        raise AssertionError(f"{name} differs from psd4j by {error:.1e} of its largest value")


def require_right(name: str, job: str, arrays: Arrays) -> None:
    """Each setup trains weights of its own, so each is checked against PyTorch on those."""
    peer = peers.stage if job.startswith("stage") else peers.dense
    require_agreement(f"PyTorch on {job} ({name})", next(iter(peer(arrays).values()))(), arrays["result"])


def forward(title: str, job: str, peer: Callable[[Arrays], Variants]) -> Iterator[Row]:
    (arrays,) = exported(job)
    variants = peer(arrays)
    for name, work in variants.items():
        require_agreement(name, work(), arrays["result"])
    yield title, job, ours(job), "PyTorch", fastest(variants)


def against_stock() -> Iterator[Row]:
    fused, stock = exported("stage:32", "stock-stage:32")
    require_agreement("Stock DL4J", stock["result"], fused["result"])
    yield "The paper's stage, batch 32", None, ours("stage:32"), "Stock DL4J", jmh("stock-stage:32", 2)


def fine_tuning() -> Iterator[Row]:
    yield "Fine-tuning `small-image`, batch 64", "fine-tune", ours("fine-tune"), "Stock DL4J", jmh("stock-fine-tune")


def pretrain(title: str, job: str, counts: tuple[int, ...]) -> Iterator[Row]:
    """Each side takes the fewest inner iterations that come within 0.5% of the held-out loss of psd4j's default."""
    runs = dict(zip(counts, exported(*(f"{job}:{count}" for count in counts)), strict=True))
    arrays = runs[counts[-1]]
    goal = 1.005 * pretraining.held_out_loss(arrays, arrays["result"])

    def fewest(train: Callable[[int], Tensor]) -> int:
        return next(count for count in counts if pretraining.held_out_loss(arrays, train(count)) <= goal)

    own, theirs = fewest(lambda count: runs[count]["result"]), fewest(partial(pretraining.train, arrays))
    peer = fastest({f"{theirs} inner iterations": partial(pretraining.train, arrays, theirs)})
    yield f"{title}, {own} inner iterations", f"{job}:{own}", ours(f"{job}:{own}", 7), "PyTorch", peer


def embeddings(data: Path) -> Iterator[Row]:
    """Each side takes the fewest epochs whose predicted codes explain 86.7% of the test variance. It is timed once."""

    def fewest(train: Callable[[int], tuple[float, float]], epochs: range) -> Times:
        runs = ((count, *train(count)) for count in epochs)
        return next(Times(f"{count} epochs", [1e3 * took]) for count, took, share in runs if share >= EMBEDDINGS_GOAL)

    def train(epochs: int) -> tuple[float, float]:
        folder, codes = str(data / "intents"), str(TARGET / "codes.npz")
        seconds, share = java("org.psd4j.benchmark.Embeddings", folder, str(epochs), codes).split()
        return float(seconds), float(share)

    own, peer = fewest(train, range(2, 20)), fewest(partial(top_k.train, data / "intents"), range(8, 40))
    yield f"Top-k 384 → 2,048 to 86.7% explained, {own.what}", None, own, "PyTorch", peer


def accurate(arrays: Arrays, variants: Variants) -> Variants:
    """Those that come within 1e-6 of the optimum, which is the result in `arrays`."""
    optimum = peers.lasso_objective(arrays, arrays["result"])
    gaps = {name: peers.lasso_objective(arrays, work()) / optimum - 1 for name, work in variants.items()}
    if min(gaps.values()) < -1e-9:
        raise AssertionError(f"Feature-sign missed the optimum: {gaps}")
    return {name: variants[name] for name, gap in gaps.items() if gap < 1e-6}


def against_fista(title: str, kind: str, counts: range) -> tuple[Arrays, Row]:
    """Each FISTA takes the loosest stopping rule that is accurate."""
    jobs = [f"fista{kind}:{tolerance}" for tolerance in FISTA_TOLERANCES]
    arrays, *runs = exported(f"feature-sign{kind}", *jobs)
    job = next(iter(accurate(arrays, {job: run["result"].clone for job, run in zip(jobs, runs, strict=True)})))
    batched = next(filter(None, (accurate(arrays, peers.fista(arrays, count)) for count in counts)))
    return arrays, (title, job, ours(job), "PyTorch FISTA", fastest(batched))


def exact_codes() -> Iterator[Row]:
    arrays, row = against_fista("Exact codes, 20,000 × 81 → 64", "", range(10, 2000, 2))
    yield row
    descent = fastest(accurate(arrays, peers.lasso_cd(arrays)))
    yield "The same", None, row[2], "scikit-learn", descent
    yield "The same by feature-sign", None, ours("feature-sign"), "scikit-learn", descent


def exact_sparse_codes() -> Iterator[Row]:
    yield against_fista("Exact codes, 256 × 1,024 → 4,096", "-sparse", range(20, 2000, 10))[1]


COMPARISONS = {
    "stage": partial(forward, "The paper's stage, batch 32", "stage:32", peers.stage),
    "stock": against_stock,
    "single": partial(forward, "The paper's stage, one image", "stage:1", peers.stage),
    "two-stage": partial(forward, "`two-stage` features, batch 16", "two-stage:16", peers.two_stage),
    "dense": partial(forward, "Dense predictor, 20,000 × 81 → 64", "dense:9:64", peers.dense),
    "dense-wide": partial(forward, "Dense predictor, 20,000 × 784 → 256", "dense:28:256", peers.dense),
    "pretrain": partial(pretrain, "Pretraining 81 → 64, 800 steps", "pretrain:9:64", INNER_ITERATIONS),
    "pretrain-wide": partial(pretrain, "Pretraining 784 → 256, 200 steps", "pretrain:28:256", (1, 2, 3, 5, 8, 50)),
    "pretrain-crops": partial(pretrain, "Pretraining on crops, 80 steps", "pretrain-crops", (16, 20, 25, 35, 50)),
    "pretrain-sparse": partial(
        pretrain, "Pretraining 1,024 → 4,096, 20 steps", "pretrain-sparse", (1, 2, 3, 5, 8, 16, 50)
    ),
    "exact": exact_codes,
    "exact-sparse": exact_sparse_codes,
    "fine-tune": fine_tuning,
}


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_comparisons(rows: Iterator[Row]) -> None:
    print_heading("Work", "psd4j, ms", "Peer", "Peer, ms", "Ratio (range)", "Without the Vector API")
    for title, job, own, peer, theirs in rows:
        low, high = min(theirs.values) / max(own.values), max(theirs.values) / min(own.values)
        peer += "" if peer == "Stock DL4J" else f" ({theirs.what})"
        ratio = f"{theirs.median / own.median:.2f} ({low:.2f}–{high:.2f})"
        plain = f"{jmh(job, 2, 2, flags=()).median / own.median:.1f}×" if job else ""
        print_row(title, f"{own.median:.4g}", peer, f"{theirs.median:.4g}", ratio, plain)


def checked(peer: Callable[[Arrays], Variants], arrays: Arrays) -> Callable[[], object]:
    """The fastest of the peer's variants, which must all agree with psd4j."""
    variants = peer(arrays)
    for name, work in variants.items():
        require_agreement(name, work(), arrays["result"])
    return min(variants.values(), key=lambda work: mean_time(work, 0.3))


def as_good(iterations: int, arrays: Arrays) -> Callable[[], object]:
    """The peer's pretraining with so many inner iterations, whose held-out loss must be within 1% of psd4j's."""
    work = partial(pretraining.train, arrays, iterations)
    excess = pretraining.held_out_loss(arrays, work()) / pretraining.held_out_loss(arrays, arrays["result"]) - 1
    if abs(excess) > 0.01:
        raise AssertionError(f"The peer's held-out loss differs from psd4j's by {excess:.1%}")
    return work


FORWARD_ROWS = (
    ("The paper's stage, batch 32", "stage:32", partial(checked, peers.stage)),
    ("`two-stage` features, batch 16", "two-stage:16", partial(checked, peers.two_stage)),
    ("Dense predictor, 20,000 × 81 → 64", "dense:9:64", partial(checked, peers.dense)),
    ("Dense predictor, 20,000 × 784 → 256", "dense:28:256", partial(checked, peers.dense)),
    ("32 of 2,048 units, 9,600 × 384", "top-k:9600:384:2048", partial(checked, peers.top_k)),
    ("32 of 16,384 units, 960 × 768", "top-k:960:768:16384", partial(checked, peers.top_k)),
)
PRETRAINING_ROWS = (
    ("Pretraining 81 → 64, 800 steps", "pretrain:9:64:3", partial(as_good, 3)),
    ("Pretraining 784 → 256, 200 steps", "pretrain:28:256:1", partial(as_good, 2)),
)


def print_paired(rows: tuple, warm_up: float) -> None:
    """Rows timed in turn with PyTorch's, so that a change in the machine's speed affects both."""
    print_heading("Work", "psd4j, ms", "PyTorch, ms", "Ratio (range)", "CPU time, one thread", "Without the flag")
    for title, job, peer in rows:
        theirs = peer(*exported(job))
        turns = partial(in_turns, job, theirs, warm_up)
        runs = turns(THREADS), turns(1), turns(THREADS, flags=())
        ratios, alone, plain = ([other / own for own, other in pairs] for pairs in runs)
        print_row(
            title,
            *(f"{statistics.median(times):.4g}" for times in zip(*runs[0], strict=True)),
            f"{statistics.median(ratios):.2f} ({min(ratios):.2f}–{max(ratios):.2f})",
            f"{statistics.median(alone):.2f}",
            f"{statistics.median(ratios) / statistics.median(plain):.1f}×",
        )


def print_start() -> None:
    """Seconds from the start of the JVM to its first prediction, as the median of five."""
    root, image, archive = TARGET.parents[2], TARGET / "digit.pgm", TARGET / "classes.jsa"
    image.write_bytes(b"P5 28 28 255\n" + bytes(range(196)) * 4)
    command = partial(subprocess.run, [root / "psd", "predict", "mnist", image], capture_output=True, check=True)
    program = partial(java, "org.psd4j.benchmark.FirstAnswer")
    program(flags=(*VECTOR_API, f"-XX:ArchiveClassesAtExit={archive}"))
    command()
    print_heading("First answer from the MNIST model", "Seconds")
    for title, work in {
        "A program": program,
        "A program with class-data sharing": partial(program, flags=(*VECTOR_API, f"-XX:SharedArchiveFile={archive}")),
        "`psd predict`": command,
    }.items():
        print_row(title, f"{Times(title, [mean_time(work, 0) for _ in range(5)]).median / 1e3:.2f}")


def print_kernels(other_jdk: str | None) -> None:
    """Times in ms, each with the share of the FMA peak, measured under the same settings, that its products reach."""
    gigaflops = {
        "stage:32": 32 * 135**2 * 81 * 64 * 2e-9,
        "dense:9:64": 20_000 * 81 * 64 * 2e-9,
        "dense:28:256": 20_000 * 784 * 256 * 2e-9,
    }
    setups = {
        "Two threads": {},
        "One thread": {"threads": 1},
        "128 bits": {"flags": (*VECTOR_API, "-XX:MaxVectorSize=16")},
    } | ({"The other JDK": {"home": other_jdk}} if other_jdk else {})
    if torch.backends.cpu.get_cpu_capability() == "AVX512":
        setups["AVX2"] = {"flags": (*VECTOR_API, "-XX:UseAVX=2")}
    require_right("plain Java", "stage:32", *exported("stage:32", flags=()))
    print_heading("Setup", "FMA peak, GFLOPS", *gigaflops)
    for title, settings in setups.items():
        for job, arrays in zip(gigaflops, exported(*gigaflops, **settings), strict=True):
            require_right(title, job, arrays)
        peak = float(java(str(TARGET.parent / "programs" / "Peak.java"), **settings))
        times = {job: ours(job, **settings).median for job in gigaflops}
        print_row(
            title, f"{peak:.0f}", *(f"{ms:.3g} ({1e3 * gigaflops[job] / ms / peak:.0%})" for job, ms in times.items())
        )


def print_scale() -> None:
    print_heading("Work", "Heap limit", "Seconds", "Heap after, MiB", "Peak resident, MiB")
    for title, job, heap in (
        ("Pretraining 81 → 64 on a million patches", "patches 1000000", "256m"),
        ("On ten million", "patches 10000000", "256m"),
        ("Pretraining 1,024 → 4,096, 100 steps", "wide", "1g"),
        ("Top-k 768 → 16,384 in one round, on a million rows of a file", "embeddings 1000000", "2g"),
        ("A 4,000×3,000 image through the paper's stage", "image", "1g"),
    ):
        print_row(
            title, heap, *java("org.psd4j.benchmark.Scale", *job.split(), flags=(*VECTOR_API, f"-Xmx{heap}")).split()
        )


def main() -> None:
    parts = [*COMPARISONS, "embeddings", "paired", "paired-pretraining", "start", "kernels", "scale"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--other-jdk", help="the home of a second JDK to run the kernels on")
    parser.add_argument("--data", type=Path, help="the folder that holds intents/, for the embeddings row")
    arguments = parser.parse_args()
    torch.set_num_threads(THREADS)
    torch.set_grad_enabled(False)
    torch.set_flush_denormal(True)
    comparisons = COMPARISONS | ({"embeddings": partial(embeddings, arguments.data)} if arguments.data else {})
    if chosen := [name for name in arguments.only if name in comparisons]:
        print_comparisons(row for name in chosen for row in comparisons[name]())
    if "paired" in arguments.only:
        print_paired(FORWARD_ROWS, 3)
    if "paired-pretraining" in arguments.only:
        print_paired(PRETRAINING_ROWS, 10)  # the JVM takes about this long to compile a training step
    if "start" in arguments.only:
        print_start()
    if "kernels" in arguments.only:
        print_kernels(arguments.other_jdk)
    if "scale" in arguments.only:
        print_scale()


if __name__ == "__main__":
    main()
