"""Each web route's first answer after a throw, with ten rolls in the log and with 100,000.

Times are CPU time, the client's included.
"""

import os
import tempfile
import time
from contextlib import ExitStack, closing

from tests import pictures
from tests.benchmarks.roll_log import fill
from tests.phones import Served
from tests.tables import Sitting

SIZES = (10, 100_000)
READS = (
    *("/", "/api/view", "/api/preview.jpg", "/api/taught", "/api/history", "/api/history?player=nobody"),
    *("/api/history/1/0.jpg", "/api/summary", "/summary", "/api/fairness", "/api/history.csv"),
)


def measure(rolls):
    with tempfile.TemporaryDirectory() as os.environ["DICETOWER_HOME"], ExitStack() as stack:
        fill(rolls)
        web = Served(stack.enter_context(closing(Sitting(port=0))), stack)
        phone = web.pair()
        web.keep_to([(0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9)])
        web.pipeline.curtain.public_image = pictures.table(1920, 1080)

        def once(method, path, body=None):
            web.throw("d12=7").wait(1)
            start = time.process_time()
            phone.request(method, path, json=body).raise_for_status()
            return (time.process_time() - start) * 1000

        times = {path: min(once("GET", path) for _ in range(1 if path.endswith("csv") else 3)) for path in READS}
        return times | {"POST /api/faces": min(once("POST", "/api/faces", {"values": [7]}) for _ in range(3))}


def main():
    columns = [measure(size) for size in SIZES]
    print(f"{'rolls':<28}" + "".join(f"{size:>12,}" for size in SIZES))
    for path in columns[0]:
        print(f"{path:<28}" + "".join(f"{column[path]:>9.1f} ms" for column in columns))


if __name__ == "__main__":
    main()
