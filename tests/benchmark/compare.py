"""Runs psd4j and its peers in turn on the same inputs, checks that they agree, and prints Markdown tables."""

import argparse
from collections.abc import Callable, Iterator
from functools import cache, partial

import torch
from torch import Tensor

import peers
import pretraining
from peers import Arrays, Variants
from timing import TARGET, THREADS, VECTOR_API, Times, exported, fastest, java, jmh, mean_time

# The work, psd4j's times, the peer's name and times, and the ratio aimed for.
Row = tuple[str, Times, str, Times, float]
INNER_ITERATIONS = (1, 2, 3, 5, 8, 12, 16, 20, 25, 35, 50)
FISTA_TOLERANCES = (100, 70, 50, 35, 25, 15, 10, 5)  # in units of 1e-5
ours = cache(jmh)


def require_agreement(name: str, found: Tensor, expected: Tensor) -> None:
    error = (found - expected).abs().max() / expected.abs().max()
    if found.shape != expected.shape or not error < 1e-3:
        raise AssertionError(f"{name} differs from psd4j by {error:.1e} of its largest value")


def require_right(name: str, job: str, arrays: Arrays) -> None:
    """Each setup trains weights of its own, so each is checked against PyTorch on those."""
    peer = peers.stage if job.startswith("stage") else peers.dense
    require_agreement(f"PyTorch on {job} ({name})", next(iter(peer(arrays).values()))(), arrays["result"])


def forward(title: str, job: str, peer: Callable[[Arrays], Variants], aim: float) -> Iterator[Row]:
    (arrays,) = exported(job)
    variants = peer(arrays)
    for name, work in variants.items():
        require_agreement(name, work(), arrays["result"])
    yield title, ours(job), "PyTorch", fastest(variants), aim


def against_stock() -> Iterator[Row]:
    fused, stock = exported("stage:32", "stock-stage:32")
    require_agreement("Stock DL4J", stock["result"], fused["result"])
    require_right("the ND4J path", "stage:32", *exported("stage:32", flags=()))
    layers = jmh("stock-stage:32", 2)
    yield "The paper's stage, batch 32", ours("stage:32"), "Stock DL4J", layers, 12
    yield "The same without the Vector API", jmh("stage:32", 2, flags=()), "Stock DL4J", layers, 1


def fine_tuning() -> Iterator[Row]:
    yield "Fine-tuning `small-image`, batch 64", ours("fine-tune"), "Stock DL4J", jmh("stock-fine-tune"), 2


def pretrain(title: str, job: str, aim: float) -> Iterator[Row]:
    """Each side takes the fewest inner iterations that come within 0.5% of the held-out loss of psd4j's default."""
    runs = dict(zip(INNER_ITERATIONS, exported(*(f"{job}:{count}" for count in INNER_ITERATIONS)), strict=True))
    arrays = runs[INNER_ITERATIONS[-1]]
    goal = 1.005 * pretraining.held_out_loss(arrays, arrays["result"])

    def fewest(train: Callable[[int], Tensor]) -> int:
        return next(count for count in INNER_ITERATIONS if pretraining.held_out_loss(arrays, train(count)) <= goal)

    own, theirs = fewest(lambda count: runs[count]["result"]), fewest(partial(pretraining.train, arrays))
    peer = fastest({f"{theirs} inner iterations": partial(pretraining.train, arrays, theirs)})
    yield f"{title}, {own} inner iterations", ours(f"{job}:{own}", 10), "PyTorch", peer, aim


def exact_codes() -> Iterator[Row]:
    """Each FISTA takes the loosest stopping rule that comes within 1e-6 of the optimum."""
    jobs = [f"fista:{tolerance}" for tolerance in FISTA_TOLERANCES]
    arrays, *runs = exported("feature-sign", *jobs)
    optimum = peers.lasso_objective(arrays, arrays["result"])

    def accurate(variants: Variants) -> Variants:
        gaps = {name: peers.lasso_objective(arrays, work()) / optimum - 1 for name, work in variants.items()}
        if min(gaps.values()) < -1e-9:
            raise AssertionError(f"Feature-sign missed the optimum: {gaps}")
        return {name: variants[name] for name, gap in gaps.items() if gap < 1e-6}

    fista = ours(next(iter(accurate({job: run["result"].clone for job, run in zip(jobs, runs, strict=True)}))))
    batched = next(filter(None, (accurate(peers.fista(arrays, count)) for count in range(10, 2000, 2))))
    yield "Exact codes, 20,000 × 81 → 64", fista, "PyTorch FISTA", fastest(batched), 1.5
    descent = fastest(accurate(peers.lasso_cd(arrays)))
    best = min(descent, Times("lasso_lars", [mean_time(peers.lasso_lars(arrays), 0)]), key=lambda times: times.median)
    yield "The same", fista, "scikit-learn", best, 8
    yield "The same by feature-sign", ours("feature-sign"), "scikit-learn", descent, 1


COMPARISONS = {
    "stage": partial(forward, "The paper's stage, batch 32", "stage:32", peers.stage, 4),
    "stock": against_stock,
    "single": partial(forward, "The paper's stage, one image", "stage:1", peers.stage, 3),
    "two-stage": partial(forward, "`two-stage` features, batch 16", "two-stage:16", peers.two_stage, 2),
    "dense": partial(forward, "Dense predictor, 20,000 × 81 → 64", "dense:9:64", peers.dense, 1.5),
    "dense-wide": partial(forward, "Dense predictor, 20,000 × 784 → 256", "dense:28:256", peers.dense, 1.1),
    "pretrain": partial(pretrain, "Pretraining 81 → 64, 800 steps", "pretrain:9:64", 2),
    "pretrain-wide": partial(pretrain, "Pretraining 784 → 256, 200 steps", "pretrain:28:256", 1.2),
    "pretrain-crops": partial(pretrain, "Pretraining on crops, 80 steps", "pretrain-crops", 1.2),
    "exact": exact_codes,
    "fine-tune": fine_tuning,
}


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_comparisons(names: list[str]) -> None:
    print_heading("Work", "psd4j, ms", "Peer", "Peer, ms", "Ratio (range)", "Aim")
    for name in names:
        for title, own, peer, theirs, aim in COMPARISONS[name]():
            ratio = theirs.median / own.median
            low, high = min(theirs.values) / max(own.values), max(theirs.values) / min(own.values)
            peer += "" if peer == "Stock DL4J" else f" ({theirs.what})"
            verdict = f"{aim}" + ("" if ratio >= aim else ", missed")
            print_row(
                title, f"{own.median:.4g}", peer, f"{theirs.median:.4g}", f"{ratio:.2f} ({low:.2f}–{high:.2f})", verdict
            )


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
        "AVX2": {"flags": (*VECTOR_API, "-XX:UseAVX=2")},
        "128 bits": {"flags": (*VECTOR_API, "-XX:MaxVectorSize=16")},
    } | ({"The other JDK": {"home": other_jdk}} if other_jdk else {})
    print_heading("Setup", "FMA peak, GFLOPS", *gigaflops)
    for title, settings in setups.items():
        for job, arrays in zip(gigaflops, exported(*gigaflops, **settings), strict=True):
            require_right(title, job, arrays)
        peak = float(java(str(TARGET.parent / "programs" / "Peak.java"), **settings))
        times = {job: ours(job, **settings).median for job in gigaflops}
        print_row(
            title, f"{peak:.0f}", *(f"{ms:.3g} ({1e3 * gigaflops[job] / ms / peak:.0%})" for job, ms in times.items())
        )
    print_row("ND4J path", "", *(f"{jmh(job, 2, flags=()).median:.4g}" for job in gigaflops))


def print_scale() -> None:
    print_heading("Work", "Heap limit", "Seconds", "Heap after, MiB", "Peak resident, MiB")
    for title, job, heap in (
        ("Pretraining 81 → 64 on a million patches", "patches 1000000", "256m"),
        ("On ten million", "patches 10000000", "256m"),
        ("Pretraining 1,024 → 4,096, 100 steps", "wide", "1g"),
        ("A 4,000×3,000 image through the paper's stage", "image", "1g"),
    ):
        print_row(
            title, heap, *java("org.psd4j.benchmark.Scale", *job.split(), flags=(*VECTOR_API, f"-Xmx{heap}")).split()
        )


def main() -> None:
    parts = [*COMPARISONS, "kernels", "scale"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--other-jdk", help="the home of a second JDK to run the kernels on")
    arguments = parser.parse_args()
    torch.set_num_threads(THREADS)
    torch.set_grad_enabled(False)
    torch.set_flush_denormal(True)
    print_comparisons([name for name in arguments.only if name in COMPARISONS])
    if "kernels" in arguments.only:
        print_kernels(arguments.other_jdk)
    if "scale" in arguments.only:
        print_scale()


if __name__ == "__main__":
    main()
