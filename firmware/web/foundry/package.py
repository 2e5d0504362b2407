"""The module as Foundry installs it: a manifest, and a zip."""

import io
import json
import zipfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

SCRIPTS = Path(__file__).parent / "module"


def manifest(tower_url: str) -> dict[str, Any]:
    """`tower_url` ends with a slash."""
    return {
        "id": "dicetower",
        "title": "Dice tower",
        "description": "Throw your own dice in a dice tower, and have Foundry use their faces.",
        "version": version("dicetower"),
        "compatibility": {"minimum": "12", "maximum": "14"},
        "esmodules": ["main.js"],
        "manifest": f"{tower_url}foundry/module.json",
        "download": f"{tower_url}foundry/dicetower.zip",
    }


def archive(tower_url: str) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
        packed.writestr("dicetower/module.json", json.dumps(manifest(tower_url), indent=2))
        for script in sorted(SCRIPTS.glob("*.js")):
            packed.write(script, f"dicetower/{script.name}")
    return file.getvalue()
