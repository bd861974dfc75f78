"""The top-k autoencoder of Gao et al. (2024) in PyTorch, with a sparse decoder and fused Adam."""

import time
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

UNITS, ACTIVE, BATCH, RATE = 2048, 32, 256, 5e-3


def train(folder: Path, epochs: int) -> tuple[float, float]:
    """Returns the seconds that training took, and the share of the test variance explained."""
    start = time.perf_counter()
    torch.manual_seed(1)
    rows, test = (torch.from_numpy(np.load(folder / f"{part}.npy")).float() for part in ("train", "test"))
    mean = rows.mean(0)
    scale = (rows - mean).square().sum(1).mean().sqrt()
    rows, test = (rows - mean) / scale, (test - mean) / scale
    atoms = F.normalize(torch.randn(UNITS, rows.shape[1]))
    filters, bias = atoms.clone(), torch.zeros(UNITS)
    adam = torch.optim.Adam([filters, bias, atoms], RATE, fused=True)

    def forward(y: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        values, units = torch.addmm(bias, y, filters.T).topk(ACTIVE, sorted=False)
        return values.relu_(), units, F.embedding_bag(units, atoms, per_sample_weights=values, mode="sum") - y

    steps = epochs * -(-len(rows) // BATCH)
    batches = (rows[chosen] for _ in range(epochs) for chosen in torch.randperm(len(rows)).split(BATCH))
    for step, y in enumerate(batches):
        values, units, error = forward(y)
        delta = torch.bmm(atoms[units], error[:, :, None]).squeeze(2).mul_(values > 0).flatten()
        # Sorted by unit, each gradient is a weighted sum of a few rows.
        ordered, order = units.flatten().sort()
        starts, samples = torch.searchsorted(ordered, torch.arange(UNITS)), order // ACTIVE
        filters.grad = F.embedding_bag(samples, y, starts, per_sample_weights=delta[order], mode="sum")
        atoms.grad = F.embedding_bag(samples, error, starts, per_sample_weights=values.flatten()[order], mode="sum")
        bias.grad = torch.zeros(UNITS).index_add_(0, units.flatten(), delta)
        adam.param_groups[0]["lr"] = RATE * min(1, (step + 1) / 50, (1 - step / steps) / 0.4)
        adam.step()
        atoms.div_(atoms.norm(dim=1, keepdim=True))
    seconds = time.perf_counter() - start
    return seconds, 1 - (forward(test)[2].square().sum() / (test - test.mean(0)).square().sum()).item()
