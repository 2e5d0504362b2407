"""The reader beside its peers, on one core. Real photos are used too where DICETOWER_PHOTOS is set."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2

from tests.benchmarks.peers import nano_detector, pip_counter
from tests.pictures import spread
from vision.detection.models import SHIPPED
from vision.photos import load_photo
from vision.reader import Reader
from vision.scoring.labels import load_labels

NUMBERED = [("d12", 12), ("d8", 3), ("d10", 7), ("d4", 2), ("d6", 5), ("d20", 17)]
PIPS = [("d6", value) for value in range(1, 7)]


def milliseconds(job, frames, repeats):
    """The median over the frames of the median processor time."""
    job(frames[0])
    medians = []
    for frame in frames:
        times = []
        for _ in range(repeats):
            started = time.process_time()
            job(frame)
            times.append(time.process_time() - started)
        medians.append(statistics.median(times) * 1000)
    return statistics.median(medians)


def at_960(image):
    return cv2.resize(image, (960, round(image.shape[0] * 960 / image.shape[1])), interpolation=cv2.INTER_AREA)


def real_pips(photos):
    check = [photo for photo in load_labels(photos / "check") if photo.set in ("byler", "penlington")]
    yield "5 or 6 pipped, photos", [at_960(load_photo(photo.path)) for photo in check if len(photo.dice) in (5, 6)]
    frames = []
    for clip in sorted((photos / "clips").glob("*.mp4")):
        video = cv2.VideoCapture(str(clip))
        video.set(cv2.CAP_PROP_POS_FRAMES, 75)
        frames.append(at_960(video.read()[1]))
    yield "5 pipped, portrait clips", frames


def cold_start(frame):
    """Seconds, and the most megabytes resident, for `dicetower read` in a new process."""
    script = "import sys; from firmware.cli import main; main(sys.argv[1:]); print(open('/proc/self/status').read())"
    with tempfile.TemporaryDirectory() as folder:
        cv2.imwrite(photo := f"{folder}/dice.jpg", frame)
        started = time.perf_counter()
        status = subprocess.check_output([sys.executable, "-c", script, "read", photo], text=True)
        return time.perf_counter() - started, int(status.split("VmHWM:")[1].split()[0]) / 1024


def main():
    cv2.setNumThreads(1)
    reader, blobs, (nano, weights) = Reader(), pip_counter(), nano_detector()
    pipped = [("6 pipped, drawn", [spread(PIPS, pips=True, colour="white")])]
    if photos := os.environ.get("DICETOWER_PHOTOS"):
        pipped += real_pips(Path(photos))
    for name, frames in pipped:
        ours, peer = milliseconds(reader.read, frames, 7), milliseconds(blobs, frames, 3)
        print(f"{name:26}{ours:6.1f} ms; blob search {peer:6.1f} ms; {peer / ours:4.1f} times as fast (goal 2)")
    peer = milliseconds(nano, [None], 5)
    for count, goal in ((2, 10), (6, 5)):
        ours, name = milliseconds(reader.read, [spread(NUMBERED[:count])], 15), f"{count} numbered, drawn"
        print(f"{name:26}{ours:6.1f} ms; nano network {peer:5.1f} ms; {peer / ours:4.1f} times as fast (goal {goal})")
    print(f"(the nano network has {weights / 1e6:.1f} million weights)")
    six = spread(NUMBERED)
    for name, frame in (
        ("6 numbered, 48 megapixels", cv2.resize(six, (8000, 6000))),
        ("60 numbered, 1920 px", spread(NUMBERED * 10, 1920, 1080, across=10)),
    ):
        print(f"{name:26}{milliseconds(reader.read, [frame], 5):6.1f} ms")
    seconds, megabytes = cold_start(six)
    size = sum(path.stat().st_size for path in SHIPPED.glob("*.onnx")) / 1e6
    print(f"read from a cold start: {seconds:.2f} s, {megabytes:.0f} MB resident; models {size:.1f} MB")


if __name__ == "__main__":
    main()
