"""Runs every benchmark, or those named: python -m tests.benchmarks [NAME...]"""

import subprocess
import sys
from pathlib import Path

runnable = [path for path in sorted(Path(__file__).parent.glob("[a-z]*.py")) if "__main__" in path.read_text()]
failed = []
for name in sys.argv[1:] or [path.stem for path in runnable]:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], check=False).returncode:
        failed.append(name)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
