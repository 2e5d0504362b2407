"""The Muon optimiser. PyTorch's own takes no convolutions."""

from collections.abc import Iterable

import torch
from torch import Tensor


def _orthogonal(matrix: Tensor) -> Tensor:
    """Roughly the nearest matrix whose singular values are all 1, by Newton-Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.t().contiguous()).t()
    matrix = matrix / (matrix.norm() + 1e-9)
    # The steps are gathered in a small square matrix, so that the wide one is multiplied only twice.
    gram, same = matrix @ matrix.t(), torch.eye(len(matrix), device=matrix.device)
    steps = same
    for _ in range(4):
        step = 2.0315 * (gram @ gram) - 4.775 * gram + 3.4445 * same
        gram, steps = step @ gram @ step, step @ steps
    return steps @ matrix


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        rate, kept = group["lr"], 1 - group["lr"] * group["weight_decay"]
        for weight in group["params"]:
            if not (state := self.state[weight]):
                state["momentum"] = torch.zeros_like(weight)
            step = _orthogonal(weight.grad.lerp(state["momentum"].lerp_(weight.grad, 0.05), 0.95).flatten(1))
            # Scaled to move as far as Adam would at the same rate.
            weight.mul_(kept).add_(step.reshape(weight.shape), alpha=-0.2 * rate * max(step.shape) ** 0.5)
