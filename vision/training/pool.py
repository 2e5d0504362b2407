"""The stored records of one kind, and the choice of which to learn from next."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor

from vision.training.records import load_all

Named: TypeAlias = dict[str, Tensor]

_LEAST_NEED = 0.3
_CORRECTION = 0.75
"""At 1, favouring hard records would leave the mean gradient as it is. Short of 1, they also count for more."""


class Pool:
    """Importance sampling: a record is picked as often as its gradient is large, and then counts for less."""

    def __init__(self, work: Path, kind: str, weights: Callable[[Named], Tensor], real_share: float) -> None:
        rendered, real = load_all(work / kind), load_all(work / f"real-{kind}")
        files, layout = rendered + real, rendered[0].dtype
        rows = torch.empty((sum(map(len, files)), layout.itemsize), dtype=torch.uint8)
        for part, records in zip(rows.split([len(each) for each in files]), files, strict=True):
            part.copy_(torch.from_numpy(records.view(np.uint8).reshape(len(records), -1)))
        self._fields: Named = {}
        for name, (field, start, *_) in (layout.fields or {}).items():
            columns = rows[:, start : start + field.itemsize]
            self._fields[name] = (columns if name == "picture" else columns.view(torch.float32)).view(-1, *field.shape)
        is_real = torch.arange(len(rows)) >= sum(map(len, rendered))
        photos, renders = weights(self._fields) * is_real, weights(self._fields) * ~is_real
        self._shares = photos * (real_share / (photos.sum() + 1e-9)) + renders * ((1 - real_share) / renders.sum())
        self._squares = torch.ones(len(rows))
        """Each record's mean square gradient, as a multiple of the usual one."""

    def pick(self, count: int, evenly: bool) -> Named:
        need = self._squares.sqrt() * (not evenly) + _LEAST_NEED
        ends = (self._shares * need).double().cumsum(0)
        rows = torch.searchsorted(ends, torch.rand(count).double() * ends[-1])
        weight = (ends[-1].float() / need[rows]) ** _CORRECTION
        return {name: field[rows] for name, field in self._fields.items()} | {"row": rows, "weight": weight}

    def note(self, batch: Named, gradients: Tensor) -> None:
        """Take the length of each record's gradient."""
        usual = (gradients * batch["weight"]).sum() / batch["weight"].sum()
        self._squares[batch["row"]] = self._squares[batch["row"]].lerp((gradients / (usual + 1e-12)).square(), 0.35)
