"""The benchmark's work in PyTorch and scikit-learn. Each function returns variants by name; the fastest counts."""

import math
import warnings
from collections.abc import Callable
from functools import partial

import torch
import torch.nn.functional as F
from sklearn.decomposition import sparse_encode
from torch import Tensor

Arrays = dict[str, Tensor]
Variants = dict[str, Callable[[], Tensor]]
LAYOUTS = {"NCHW": torch.contiguous_format, "NHWC": torch.channels_last}


def in_slices(work: Callable[[Tensor], Tensor], batch: Tensor, size: int) -> Tensor:
    """Small slices keep the intermediate results in the cache."""
    return work(batch) if size >= len(batch) else torch.cat([work(part) for part in batch.split(size)])


def laid_out(weights: Tensor, layout: torch.memory_format) -> Tensor:
    """With one input channel, `contiguous` would leave the strides that choose the output's layout as they are."""
    return torch.empty_like(weights, memory_format=layout).copy_(weights)


def stage(a: Arrays) -> Variants:
    gain = a["0_gain"].abs().view(1, -1, 1, 1)

    def forward(weights: Tensor, images: Tensor) -> Tensor:
        maps = F.conv2d(images, weights, a["0_b"]).tanh_().abs_()
        return F.avg_pool2d(F.avg_pool2d(maps, 4), 3, 1).mul_(gain)

    return {
        f"{name}, slices of {size}": partial(in_slices, partial(forward, laid_out(a["0_W"], layout)), a["input"], size)
        for name, layout in LAYOUTS.items()
        for size in sorted({1, min(4, len(a["input"])), len(a["input"])})
    }


def two_stage(a: Arrays) -> Variants:
    def blur_matrix(size: int) -> Tensor:
        distance = (torch.arange(size)[:, None] - torch.arange(size)).abs()
        taps = torch.exp(-2 * (distance / 4) ** 2) * (distance <= 4)
        return taps / taps.sum(1, keepdim=True)

    blurs = {size: blur_matrix(size) for size in range(100, 144)}

    def normalise(maps: Tensor) -> Tensor:
        blur = blurs[maps.shape[-1]]
        centred = maps - blur @ maps.mean(1, keepdim=True) @ blur.T
        deviation = (blur @ centred.square().mean(1, keepdim=True) @ blur.T).sqrt_()
        return centred.div_(torch.maximum(deviation, deviation.mean((2, 3), keepdim=True)))

    def forward(first: Tensor, second: Tensor, images: Tensor) -> Tensor:
        maps = F.conv2d(normalise(images), first, a["1_b"]).tanh_().abs_().mul_(a["1_gain"].abs().view(1, -1, 1, 1))
        maps = F.conv2d(F.avg_pool2d(F.avg_pool2d(normalise(maps), 5), 2, 1), second, a["2_b"])
        maps = maps.sub_(maps.tanh()).abs_()
        # The gain and the root commute with the maximum, so they come after it.
        levels = (F.adaptive_max_pool2d(maps, cells).permute(0, 2, 3, 1) for cells in (1, 2, 4, 6))
        return torch.cat([F.normalize((level * a["2_gain"].abs()).sqrt_().flatten(1)) for level in levels], 1)

    return {
        f"{name}, slices of {size}": partial(
            in_slices, partial(forward, laid_out(a["1_W"], layout), laid_out(a["2_W"], layout)), a["input"], size
        )
        for name, layout in LAYOUTS.items()
        for size in (1, 4, len(a["input"]))
    }


def dense(a: Arrays) -> Variants:
    signals, weights = a["input"], a["0_W"].contiguous()
    filters = weights.T.contiguous()
    packed = filters.to_mkldnn()

    def finish(sums: Tensor) -> Tensor:
        return sums.tanh_().mul_(a["0_gain"])

    return {
        "addmm": lambda: finish(torch.addmm(a["0_b"], signals, weights)),
        "addmm, in slices": partial(
            in_slices, lambda part: finish(torch.addmm(a["0_b"], part, weights)), signals, 2000
        ),
        "linear": lambda: finish(F.linear(signals, filters, a["0_b"])),
        "oneDNN": lambda: finish(F.linear(signals.to_mkldnn(), packed, a["0_b"]).to_dense()),
        "oneDNN, fused tanh": lambda: torch.ops.mkldnn._linear_pointwise(
            signals, filters, a["0_b"], "tanh", [], ""
        ).mul_(a["0_gain"]),
    }


def top_k(a: Arrays) -> Variants:
    """Each row's sum of its 32 largest codes. The gain is folded into the weights beforehand."""
    weights, bias = (a["0_W"] * a["0_gain"]).contiguous(), a["0_b"] * a["0_gain"]

    def encode(signals: Tensor) -> Tensor:
        return torch.addmm(bias, signals, weights).topk(32, sorted=False).values.relu_().sum(1)

    return {f"slices of {size}": partial(in_slices, encode, a["input"], size) for size in (240, 960)}


def scikit_learn(algorithm: str, a: Arrays, jobs: int, dtype: torch.dtype) -> Tensor:
    signals, atoms = a["input"].to(dtype).numpy(), a["dictionary"].T.to(dtype).numpy()
    with warnings.catch_warnings(action="ignore"):
        alpha = a["lambda"].item() / 2
        return torch.from_numpy(sparse_encode(signals, atoms, algorithm=algorithm, alpha=alpha, n_jobs=jobs))


def lasso_cd(a: Arrays) -> Variants:
    return {
        f"lasso_cd, n_jobs={jobs}, {dtype.itemsize * 8}-bit": partial(scikit_learn, "lasso_cd", a, jobs, dtype)
        for jobs in (1, torch.get_num_threads())
        for dtype in (torch.float32, torch.float64)
    }


def fista(a: Arrays, iterations: int) -> Variants:
    atoms = a["dictionary"]
    wide = atoms.shape[1] >= 2 * len(atoms)  # then two products with the dictionary cost less than its Gram matrix

    def solve(strongly_convex: bool, signals: Tensor) -> Tensor:
        gram = atoms @ atoms.T if wide else atoms.T @ atoms
        spectrum = torch.linalg.eigvalsh(gram)
        size = 1 / spectrum[-1].item()
        q = math.sqrt(max(0, spectrum[0].item()) * size) if strongly_convex else 0
        keep, pull = torch.eye(len(gram)) - size * gram, signals @ (size * atoms)
        threshold = size * a["lambda"].item() / 2
        codes = point = torch.zeros_like(pull)
        for step in range(iterations):
            if wide:
                stepped = (point + pull).addmm_(point @ atoms.T, atoms, alpha=-size)
            else:
                stepped = torch.addmm(pull, point, keep)
            moved = F.softshrink(stepped, threshold)
            point, codes = torch.lerp(codes, moved, 1 + min((1 - q) / (1 + q), step / (step + 3))), moved
        return codes

    return {
        f"{iterations} iterations, slices of {size}{', capped momentum' * capped}": partial(
            in_slices, partial(solve, capped), a["input"], size
        )
        for capped in {False, not wide}
        for size in {min(2000, len(a["input"])), len(a["input"])}
    }


def lasso_objective(a: Arrays, codes: Tensor) -> float:
    codes = codes.double()
    return ((a["input"] - codes @ a["dictionary"].double().T).square().sum() + a["lambda"] * codes.abs().sum()).item()
