"""Trains the models: python -m vision.training --photos FOLDER. A stopped run goes on from where it was."""

import os
import shutil
import time
from argparse import ArgumentParser
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import cv2

from vision.detection.models import SHIPPED
from vision.training import real
from vision.training.renders import gather_fonts, render_batch

BATCHES = 20
STEPS = {
    "expert": 4200,
    "face": 3000,
    "poser": 5500,
    "leveller": 1500,
    "counter": 4000,
    "finder": 3000,
    "segmenter": 7000,
    "face_embedder": 4000,
    "die_embedder": 4000,
}
"""Each takes one core."""
READER = ("expert", "face", "poser", "leveller", "counter", "finder")
"""These are trained by default. After the segmenter, the tracker's costs must be fitted again."""
WEIGHTS = Path(__file__).parent / "weights"
"""The shipped networks in floats. They are in the repository, but not in the wheel."""
STAGES = ("gather", "render", "place", "train", "fit")


def _workers() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=cv2.setNumThreads, initargs=(1,))


def _gather(work: Path, photos: Path) -> None:
    gather_fonts(work)
    real.gather_photos(photos / "train", work)


def _render(work: Path, effort: float, seed: int, networks: Sequence[str]) -> None:
    count = max(round(BATCHES * effort), 1)
    with _workers() as pool:
        job = partial(render_batch, work, share=BATCHES * effort / count, moments="segmenter" in networks)
        for done, _ in enumerate(pool.map(job, range(seed, seed + count)), 1):
            print(f"rendered {done} of {count}", end="\r", flush=True)


def _place(work: Path) -> None:
    if not (placed := work / "photos.done").exists():
        with _workers() as pool:
            labelled, used = zip(*pool.map(partial(real.prepare_photos, work), range(real.PARTS)), strict=True)
        print(f"placed {sum(used)} of {sum(labelled)} real dice", flush=True)
        placed.touch()


def _train(work: Path, effort: float, start: Path | None, models: Path, networks: Sequence[str]) -> None:
    from vision.training.ocr import export_recogniser

    with _workers() as pool:
        list(pool.map(partial(train_one, work, effort, start, models), networks))
    for name in STEPS.keys() - networks:
        if not (kept := models / f"{name}.onnx").exists():
            shutil.copy(SHIPPED / kept.name, kept)
    export_recogniser(models)


def train_one(work: Path, effort: float, start: Path | None, models: Path, name: str) -> None:
    import torch  # the other workers import this file, and need no PyTorch

    from vision.training.export import export, keep_weights
    from vision.training.trainer import Trainer

    torch.set_num_threads(1)
    trainer = Trainer(name, work, start)
    trainer.train(round(STEPS[name] * effort))
    keep_weights(trainer, WEIGHTS if models == SHIPPED else models)
    export(trainer, work, models)


def _fit(work: Path, photos: Path, effort: float, models: Path) -> None:
    from vision.training.box import fit_matching
    from vision.training.fitting import fit_confidence

    fit_confidence(work, photos / "check", effort, models)
    fit_matching(work, effort, models)


def main() -> None:
    parser = ArgumentParser(prog="python -m vision.training", description=__doc__)
    photos = os.environ.get("DICETOWER_PHOTOS")
    parser.add_argument("--photos", type=Path, default=photos, required=not photos, help="holds train/ and check/")
    parser.add_argument("--work", type=Path, default=Path("build/training"), help="for renders and checkpoints (9 GB)")
    parser.add_argument("--models", type=Path, default=SHIPPED, help="where the models go")
    parser.add_argument("--effort", type=float, default=1, help="multiplies the renders and the steps")
    parser.add_argument("--seed", type=int, default=200, help="of the first batch; another gives new pictures")
    parser.add_argument("--afresh", action="store_true", help="start from nothing, and not from the shipped weights")
    parser.add_argument("--networks", nargs="+", choices=STEPS, default=READER, help="those to train")
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=STAGES, help="to split a run between computers")
    args = parser.parse_args()
    stages = {
        "gather": partial(_gather, args.work, args.photos),
        "render": partial(_render, args.work, args.effort, args.seed, args.networks),
        "place": partial(_place, args.work),
        "train": partial(_train, args.work, args.effort, None if args.afresh else WEIGHTS, args.models, args.networks),
        "fit": partial(_fit, args.work, args.photos, args.effort, args.models),
    }
    for name in filter(args.stages.__contains__, STAGES):
        started = time.monotonic()
        stages[name]()
        print(f"{name} took {time.monotonic() - started:.0f} s", flush=True)
