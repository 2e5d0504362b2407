"""The training loop. It keeps checkpoints, and a stopped run goes on from there."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from vision.detection.labels import Shape
from vision.training import embedders, losses, networks, samples
from vision.training.expert import Expert
from vision.training.layers import Convolution
from vision.training.muon import Muon
from vision.training.pool import Named, Pool

RATE = 0.002
"""For a network that starts from nothing."""
WARM_UP = 100
HARD_UNTIL = 5 / 6
"""The last steps pick samples evenly, so that the networks end up as sure as ordinary dice deserve."""
CHECKPOINT_EVERY = 500
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@dataclass(frozen=True)
class Subject:
    network: Callable[[], nn.Module]
    sources: dict[str, float]
    """Folders of records, and the share of the samples that each gives."""
    weights: Callable[[Named], Tensor]
    """How often each record is picked."""
    sample: Callable[[Named], Named]
    loss: Callable[[tuple[Tensor, ...], Named], Named]
    batch: int
    rate: float = 0.0011
    """For a network that has learned before. At the full rate it would lose more than a short run wins back."""
    pool: type[Pool] = Pool


def _shows_one_side(tiles: Named) -> Tensor:
    """Such a d4 is rare, and tempts the poser to see three sides in its three numerals."""
    return (tiles["shape"] == Shape.D4) & (tiles["face_count"] == 1) & (tiles["real"] == 0)


def _has_real_pips(tiles: Named) -> Tensor:
    """Renders lack the smeared colours of real pips, whose colour says nothing of their count."""
    return (tiles["shape"] == Shape.PIPPED) & (tiles["real"] == 1)


def _worth_reading(tiles: Named) -> Tensor:
    """A d4 has more to learn than other dice, and pips less."""
    return tiles["interest"].sum(1).clamp(max=1.5) * (
        1 + (tiles["shape"] == Shape.D4) - 0.5 * (tiles["shape"] == Shape.PIPPED)
    )


SUBJECTS = {
    "finder": Subject(
        networks.finder,
        {"scenes": 0.87, "real-scenes": 0.13},
        lambda scenes: torch.ones_like(scenes["dice"][:, 0, 0]),
        samples.finder_batch,
        losses.finder_loss,
        batch=16,
        rate=0.0006,
    ),
    "segmenter": Subject(
        networks.segmenter,
        {"moments": 1},
        lambda moments: torch.ones(len(moments["targets"])),
        samples.segmenter_batch,
        losses.segmenter_loss,
        batch=16,
    ),
    "counter": Subject(
        networks.Counter,
        {"tiles": 0.66, "sketches": 0.2, "real-tiles": 0.14},
        lambda tiles: 1.0 + 2 * (tiles["shape"] == Shape.PIPPED),
        samples.counter_batch,
        losses.counter_loss,
        batch=64,
    ),
    "poser": Subject(
        networks.Poser,
        {"tiles": 0.77, "sketches": 0.16, "real-tiles": 0.07},
        lambda tiles: 1 - 0.5 * (tiles["shape"] == Shape.PIPPED) + 3 * _shows_one_side(tiles),
        samples.poser_batch,
        losses.poser_loss,
        batch=64,
    ),
    "face": Subject(
        networks.face_reader,
        {"tiles": 0.72, "sketches": 0.23, "real-tiles": 0.05},
        _worth_reading,
        samples.face_batch,
        losses.face_loss,
        batch=96,
        rate=0.0006,
    ),
    "expert": Subject(
        Expert,
        {"tiles": 0.73, "sketches": 0.17, "real-tiles": 0.1},
        lambda tiles: _worth_reading(tiles) * (1 + 3 * _has_real_pips(tiles)),
        samples.expert_batch,
        losses.expert_loss,
        batch=128,
    ),
    "leveller": Subject(
        networks.leveller,
        {"tiles": 0.92, "real-tiles": 0.08},
        lambda tiles: tiles["up_count"].clamp(max=8),
        samples.leveller_batch,
        losses.leveller_loss,
        batch=64,
        rate=0.0006,
    ),
    "face_embedder": Subject(
        embedders.face_embedder,
        {"tiles": 1},
        embedders.has_telling_faces,
        embedders.face_pairs,
        embedders.face_pairs_loss,
        batch=96,
        pool=embedders.Faces,
    ),
    "die_embedder": Subject(
        embedders.DieEmbedder,
        {"tiles": 1},
        embedders.is_plain_to_see,
        embedders.die_pairs,
        embedders.die_pairs_loss,
        batch=256,
        rate=0.003,
        pool=embedders.Designs,
    ),
}


class Trainer:
    def __init__(self, name: str, work: Path, start: Path | None) -> None:
        """`start` is a folder of float weights to go on from."""
        self.name, self._subject, self._checkpoint = name, SUBJECTS[name], work / f"{name}.pt"
        subject = self._subject
        self._pool = subject.pool(work, subject.sources, subject.weights)
        self.network = subject.network().to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._step, self._rate = 0, subject.rate if start or subject.network is Expert else RATE
        # Muon learns in far fewer steps than Adam, but suits only the hidden layers.
        hidden = {id(each.weight): each.weight for each in self.network.modules() if isinstance(each, Convolution)}
        rest = [weight for weight in self.network.parameters() if weight.requires_grad and id(weight) not in hidden]
        self._optimisers = [
            Muon(hidden.values(), RATE, weight_decay=0.04),
            torch.optim.AdamW(rest, RATE, (0.9, 0.98), weight_decay=0.003, fused=True),
        ]
        if self._checkpoint.exists():
            saved = torch.load(self._checkpoint, DEVICE)
            self._step = saved["step"]
            self.network.load_state_dict(saved["network"])
            for optimiser, state in zip(self._optimisers, saved["optimisers"], strict=True):
                optimiser.load_state_dict(state)
        elif start and (start / f"{name}.pt").exists():
            self.network.load_state_dict(torch.load(start / f"{name}.pt", DEVICE))
        torch.manual_seed(self._step)

    def batch(self, evenly: bool = True) -> Named:
        records = self._pool.pick(self._subject.batch, evenly)
        return records | self._subject.sample(records)

    def train(self, last_step: int) -> None:
        """The learning rate falls to nothing at `last_step`."""
        while (count := min(CHECKPOINT_EVERY, last_step - self._step)) > 0:
            started, steps = time.monotonic(), [self._learn(last_step) for _ in range(count)]
            self._save()
            speed = count / (time.monotonic() - started)
            means = ", ".join(f"{part} {sum(step[part] for step in steps) / count:.3f}" for part in steps[0])
            print(f"{self.name}, step {self._step} of {last_step}, {speed:.1f} a second: {means}", flush=True)

    def _save(self) -> None:
        states = [optimiser.state_dict() for optimiser in self._optimisers]
        draft = self._checkpoint.with_suffix(".part")
        torch.save({"step": self._step, "network": self.network.state_dict(), "optimisers": states}, draft)
        draft.replace(self._checkpoint)

    def _learn(self, last_step: int) -> dict[str, float]:
        self._step += 1
        self.network.zero_grad()
        batch = self.batch(evenly=self._step > last_step * HARD_UNTIL)
        # The crops and the losses are a small part of the work, and stay on the CPU.
        outputs = tuple(each.cpu() for each in self.network(batch["picture"].to(DEVICE)))
        parts = self._subject.loss(outputs, batch)
        gradients = torch.autograd.grad(torch.stack(list(parts.values())).sum(), outputs)
        self._pool.note(batch, torch.cat([each.flatten(1) for each in gradients], 1).norm(dim=1))
        weighted = [each * batch["weight"].view(-1, *[1] * (each.ndim - 1)) for each in gradients]
        torch.autograd.backward(outputs, weighted)
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = self._rate * min(self._step / WARM_UP, 1.005 - self._step / last_step)
            optimiser.step()
        return {part: loss.item() for part, loss in parts.items()}
