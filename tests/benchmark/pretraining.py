"""PSD pretraining in PyTorch: the same start, batches and Adam schedule as psd4j's, with gradients written by hand."""

import math
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from peers import Arrays

EPOCHS = 2
KEYS = ("0_W", "0_b", "0_gain", "0_dictionary")
Step = Callable[[Tensor], Tensor]


def descend(start: Tensor, step: Step, bound: float, penalty: float, iterations: int) -> Tensor:
    """Accelerated proximal descent on equation 4 with alpha = 1; `step` is the gradient step of size 1/(bound + 1)."""
    q = math.sqrt(1 / (bound + 1))
    codes = point = start
    for count in range(1, iterations + 1):
        moved = F.softshrink(step(point), penalty / 2 / (bound + 1))
        point, codes = torch.lerp(codes, moved, 1 + min((1 - q) / (1 + q), count / (count + 3))), moved
    return codes


class Dense:
    batch = 128

    def __init__(self, parameters: list[Tensor], penalty: float):
        self.penalty = penalty
        self.filters, self.bias, self.gain, self.atoms = (part.clone().contiguous() for part in parameters)
        self.direction = torch.ones(len(self.bias))
        self.power_iterations = 30

    def fit(self, y: Tensor, iterations: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Returns tanh s, the optimal codes, the prediction's miss and the residual."""
        tanh = torch.addmm(self.bias, y, self.filters.T).tanh_()
        prediction = tanh * self.gain
        gram = self.atoms @ self.atoms.T
        for _ in range(self.power_iterations):
            product = gram @ self.direction
            length = product.norm()
            self.direction = product / length
        self.power_iterations = 1  # the direction is carried from step to step
        bound = 1.15 * length.item()
        size = 1 / (bound + 1)
        keep = gram.mul_(-size)
        keep.diagonal().add_(1 - size)
        pull = torch.addmm(prediction, y, self.atoms.T, beta=size, alpha=size)
        codes = descend(prediction, lambda point: torch.addmm(pull, point, keep), bound, self.penalty, iterations)
        return tanh, codes, prediction - codes, torch.addmm(y, codes, self.atoms, alpha=-1)

    def gradients(self, y: Tensor, iterations: int) -> list[Tensor]:
        """Up to a common factor, which Adam ignores."""
        tanh, codes, miss, residual = self.fit(y, iterations)
        delta = torch.ops.aten.tanh_backward(miss * self.gain, tanh)
        return [delta.T @ y, delta.sum(0), (miss * tanh).sum(0), (codes.T @ residual).neg_()]


class Wide(Dense):
    """With many more units than inputs, two products with the dictionary cost less than its Gram matrix."""

    def fit(self, y: Tensor, iterations: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        tanh = torch.addmm(self.bias, y, self.filters.T).tanh_()
        prediction = tanh * self.gain
        for _ in range(self.power_iterations):
            product = self.atoms @ (self.direction @ self.atoms)
            length = product.norm()
            self.direction = product / length
        self.power_iterations = 2
        bound = 1.15 * length.item()
        size = 1 / (bound + 1)

        def step(point: Tensor) -> Tensor:
            residual = torch.addmm(y, point, self.atoms, alpha=-1)
            return torch.lerp(point, prediction, size).addmm_(residual, self.atoms.T, alpha=size)

        codes = descend(prediction, step, bound, self.penalty, iterations)
        return tanh, codes, prediction - codes, torch.addmm(y, codes, self.atoms, alpha=-1)


class Convolutional:
    batch = 4

    def __init__(self, parameters: list[Tensor], penalty: float):
        self.penalty = penalty
        self.filters, self.bias, self.gain, self.atoms = (part.clone().contiguous() for part in parameters)

    def fit(self, y: Tensor, iterations: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Codes have a row for each position. Products on unfolded patches beat conv_transpose2d to one channel."""
        side = y.shape[-1]

        def rebuild(codes: Tensor) -> Tensor:
            return F.fold(self.atoms.T @ codes.view(len(y), -1, len(self.bias)).mT, side, 9, padding=8)

        tanh = torch.addmm(self.bias, self.patches(y), self.filters.T).tanh_()
        prediction = tanh * self.gain
        bound = torch.fft.rfft2(self.atoms.view(-1, 9, 9), s=(32, 32)).abs().square().sum(0).max().item()
        size = 1 / (bound + 1)

        def step(point: Tensor) -> Tensor:
            return torch.lerp(point, prediction, size).addmm_(
                self.patches(y - rebuild(point)), self.atoms.T, alpha=size
            )

        codes = descend(prediction, step, bound, self.penalty, iterations)
        return tanh, codes, prediction - codes, y - rebuild(codes)

    @staticmethod
    def patches(images: Tensor) -> Tensor:
        return F.pad(images, (8, 8, 8, 8)).unfold(2, 9, 1).unfold(3, 9, 1).reshape(-1, 81)

    def gradients(self, y: Tensor, iterations: int) -> list[Tensor]:
        tanh, codes, miss, residual = self.fit(y, iterations)
        delta = torch.ops.aten.tanh_backward(miss * self.gain, tanh)
        return [
            delta.T @ self.patches(y),
            delta.sum(0),
            (miss * tanh).sum(0),
            (codes.T @ self.patches(residual)).neg_(),
        ]


def model_of(a: Arrays, flat: Tensor) -> Dense | Convolutional:
    """Takes parameters in psd4j's order, in which each unit's values lie together."""
    units = len(a["0_b"])
    sizes = [a[key].numel() for key in KEYS]
    filters, bias, gain, atoms = flat.flatten()[: sum(sizes)].split(sizes)
    kind = Convolutional if a["input"].dim() > 2 else Dense if units < 2 * a["input"].shape[1] else Wide
    return kind([filters.view(units, -1), bias, gain, atoms.view(units, -1)], a["lambda"].item())


def train(a: Arrays, iterations: int) -> Tensor:
    model = model_of(a, torch.cat([(a[key].T if a[key].dim() == 2 else a[key]).flatten() for key in KEYS]))
    parameters = [model.filters, model.bias, model.gain, model.atoms]
    rate = min(1e-2, 0.09 / math.sqrt(model.atoms.shape[1]))
    adam = torch.optim.Adam(parameters, rate, fused=True)
    batches = a["input"].split(model.batch) * EPOCHS
    for step, batch in enumerate(batches):
        for parameter, gradient in zip(parameters, model.gradients(batch, iterations), strict=True):
            parameter.grad = gradient
        adam.param_groups[0]["lr"] = rate * (1 - step / len(batches)) / math.sqrt(1 + step / 2000)
        adam.step()
        model.atoms.div_(model.atoms.norm(dim=1, keepdim=True))
    return torch.cat([parameter.flatten() for parameter in parameters])


def held_out_loss(a: Arrays, flat: Tensor) -> float:
    _, codes, miss, residual = model_of(a, flat).fit(a["heldOut"], 200)
    return ((residual.square().sum() + a["lambda"] * codes.abs().sum() + miss.square().sum()) / len(codes)).item()
