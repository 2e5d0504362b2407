"""The module as Foundry installs it from a tower: a manifest, and a zip. Its folder can also be copied as it is."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

MODULE = Path(__file__).parent / "dicetower"


def manifest(tower_url: str) -> dict[str, Any]:
    """`tower_url` ends with a slash."""
    return json.loads((MODULE / "module.json").read_bytes()) | {
        "manifest": f"{tower_url}foundry/module.json",
        "download": f"{tower_url}foundry/dicetower.zip",
    }


def archive(tower_url: str) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
        packed.writestr("dicetower/module.json", json.dumps(manifest(tower_url), indent=2))
        for script in sorted(MODULE.glob("*.js")):
            packed.write(script, f"dicetower/{script.name}")
    return file.getvalue()
