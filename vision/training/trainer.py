"""The training loop. It keeps checkpoints, and a stopped run goes on from there."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from vision.detection.labels import Shape
from vision.training import losses, networks, samples
from vision.training.layers import Convolution
from vision.training.muon import Muon
from vision.training.samples import DEVICE, Named, Pool
from vision.training.warm_start import start_from

RATE = 0.0025
WARM_UP = 100
CHECKPOINT_EVERY = 2000
ON_GPU = DEVICE.type == "cuda"


@dataclass(frozen=True)
class Subject:
    network: Callable[[], nn.Module]
    records: str
    weights: Callable[[Named], Tensor]
    """How often each record is picked."""
    sample: Callable[[Named], Named]
    loss: Callable[[tuple[Tensor, ...], Named], Named]
    real_share: float
    batch: int
    """A GPU takes eight times as many."""


SUBJECTS = {
    "finder": Subject(
        networks.Finder,
        "scenes",
        lambda scenes: torch.ones_like(scenes["dice"][:, 0, 0]),
        samples.finder_batch,
        losses.finder_loss,
        real_share=0.15,
        batch=16,
    ),
    "counter": Subject(
        networks.Counter,
        "tiles",
        lambda tiles: 1.0 + 2 * (tiles["shape"] == Shape.PIPPED),
        samples.counter_batch,
        losses.counter_loss,
        real_share=0.14,
        batch=48,
    ),
    "poser": Subject(
        networks.Poser,
        "tiles",
        lambda tiles: 1 - 0.5 * (tiles["shape"] == Shape.PIPPED),
        samples.poser_batch,
        losses.poser_loss,
        real_share=0.08,
        batch=48,
    ),
    "face": Subject(
        networks.FaceReader,
        "tiles",
        lambda tiles: tiles["interest"].sum(1).clamp(max=1.5) * (1 + (tiles["shape"] == Shape.D4)),
        samples.face_batch,
        losses.face_loss,
        real_share=0.05,
        batch=48,
    ),
}


class Trainer:
    def __init__(self, name: str, pool: Pool, work: Path, last_step: int, start: Path | None) -> None:
        """`start` is a folder of models to go on from. The learning rate falls to nothing at `last_step`."""
        self.name, self._subject, self._checkpoint = name, SUBJECTS[name], work / f"{name}.pt"
        subject = self._subject
        self._pick = pool.picker(subject.batch * (8 if ON_GPU else 1), subject.weights(pool.fields), subject.real_share)
        self.network = subject.network().to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.step, self._rate, self.last_step = (torch.tensor(each, device=DEVICE) for each in (0, 0.0, last_step))
        self._losses: Named = {}
        # Muon learns in far fewer steps than Adam, but suits only the hidden layers.
        hidden = {id(each.weight): each.weight for each in self.network.modules() if isinstance(each, Convolution)}
        rest = [weight for weight in self.network.parameters() if id(weight) not in hidden]
        self._optimisers = [
            Muon(hidden.values(), self._rate, weight_decay=0.04),
            torch.optim.AdamW(rest, self._rate, (0.9, 0.98), weight_decay=0.003, capturable=ON_GPU),
        ]
        if self._checkpoint.exists():
            saved = torch.load(self._checkpoint, DEVICE)
            self.step.copy_(saved["step"])
            self.network.load_state_dict(saved["network"])
            for optimiser, state in zip(self._optimisers, saved["optimisers"], strict=True):
                optimiser.load_state_dict(state)
                optimiser.param_groups[0]["lr"] = self._rate
        elif start:
            start_from(start / f"{name}.onnx", self.network, torch.cat([self.batch()["picture"] for _ in range(6)]))

    def batch(self) -> Named:
        return self._subject.sample(self._pick())

    def stepper(self) -> Callable[[], None]:
        """Takes one step. These networks are so small that a GPU is kept busy only by replaying all four at once."""
        if not ON_GPU:
            return self._learn
        stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            self._learn()
            self._learn()
        with torch.cuda.graph(graph, stream=stream):
            self._learn()

        def replay() -> None:
            with torch.cuda.stream(stream):
                graph.replay()

        return replay

    def save(self) -> str:
        """Gives the recent losses."""
        states = [optimiser.state_dict() for optimiser in self._optimisers]
        draft = self._checkpoint.with_suffix(".part")
        torch.save({"step": self.step, "network": self.network.state_dict(), "optimisers": states}, draft)
        draft.replace(self._checkpoint)
        return ", ".join(f"{part} {loss:.3f}" for part, loss in self._losses.items())

    def _learn(self) -> None:
        self.step += 1
        self._rate.copy_(RATE * torch.minimum(self.step / WARM_UP, 1.005 - self.step / self.last_step).clamp(min=0))
        self.network.zero_grad()
        batch = self.batch()
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=ON_GPU, cache_enabled=False):
            outputs = self.network(batch["picture"])
        parts = self._subject.loss(outputs, batch)
        torch.stack(list(parts.values())).sum().backward()
        for optimiser in self._optimisers:
            optimiser.step()
        for part, loss in parts.items():
            self._losses.setdefault(part, loss.detach().clone()).lerp_(loss.detach(), 0.01)


def open_trainers(work: Path, last_step: int, start: Path | None) -> list[Trainer]:
    torch.backends.cudnn.benchmark = True
    pools = {kind: Pool(work, kind) for kind in ("tiles", "scenes")}
    return [Trainer(name, pools[subject.records], work, last_step, start) for name, subject in SUBJECTS.items()]


def train(trainers: Sequence[Trainer], until: int) -> None:
    steppers = [trainer.stepper() for trainer in trainers]
    while (count := min(CHECKPOINT_EVERY, until - int(trainers[0].step))) > 0:
        started = time.monotonic()
        for _ in range(count):
            for stepper in steppers:
                stepper()
        torch.get_device_module(DEVICE).synchronize()
        print(f"step {int(trainers[0].step)}, {count / (time.monotonic() - started):.1f} a second", flush=True)
        for trainer in trainers:
            print(f"  {trainer.name}: {trainer.save()}", flush=True)
