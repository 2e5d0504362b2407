"""The stored records of one kind, and the choice of which to learn from next."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor

from vision.training.records import load_all

Named: TypeAlias = dict[str, Tensor]

_LEAST_NEED, _MOST_NEED = 0.3, 2.5
"""Some renders cannot be read at all, and must not take all the picks."""
_CORRECTION = 0.75
"""At 1, favouring hard records would leave the mean gradient as it is. Short of 1, they also count for more."""


class Pool:
    """Importance sampling: a record is picked as often as its gradient is large, and then counts for less."""

    def __init__(self, work: Path, sources: dict[str, float], weights: Callable[[Named], Tensor]) -> None:
        """`sources` are folders of records, each with its share of the picks."""
        folders = [load_all(work / name) for name in sources]
        files = [file for folder in folders for file in folder]
        # The pictures stay on disk, so that several trainers share one copy of them in the page cache.
        self._pictures = [picture for file in files for picture in np.asarray(file["picture"])]
        labels = [name for name in files[0].dtype.names or () if name != "picture"]
        self._fields = {name: torch.from_numpy(np.concatenate([file[name] for file in files])) for name in labels}
        parts = weights(self._fields).split([sum(map(len, folder)) for folder in folders])
        shares = zip(parts, sources.values(), strict=True)
        self._shares = torch.cat([part * (share / (part.sum() + 1e-9)) for part, share in shares])
        self._shares /= self._shares.sum()
        self._squares = torch.ones(len(self._pictures))
        """Each record's mean square gradient, as a multiple of the usual one."""

    def pick(self, count: int, evenly: bool) -> Named:
        need = self._squares.sqrt().clamp(max=_MOST_NEED) * (not evenly) + _LEAST_NEED
        ends = (self._shares * need).double().cumsum(0)
        rows = torch.searchsorted(ends, torch.rand(count).double() * ends[-1])
        weight = (ends[-1].float() / need[rows]) ** _CORRECTION
        return self.records(rows) | {"weight": weight}

    def records(self, rows: Tensor) -> Named:
        pictures = torch.from_numpy(np.array([self._pictures[row] for row in rows.tolist()]))
        labels = {name: field[rows] for name, field in self._fields.items()}
        return labels | {"picture": pictures, "row": rows, "weight": torch.ones(len(rows))}

    def note(self, batch: Named, gradients: Tensor) -> None:
        """Take the length of each record's gradient."""
        usual = (gradients * batch["weight"]).sum() / batch["weight"].sum()
        self._squares[batch["row"]] = self._squares[batch["row"]].lerp((gradients / (usual + 1e-12)).square(), 0.35)
