import sys

import pytest

pytest_plugins = ["tests.cameras", "tests.tables", "tests.pi.fixtures"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the real data and settings, or opens a window."""
    monkeypatch.setenv("DICETOWER_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    return tmp_path / "home"


def pytest_runtest_setup(item):
    if item.get_closest_marker("linux") and sys.platform != "linux":
        pytest.skip("needs Linux")
    if item.get_closest_marker("unix") and sys.platform == "win32":
        pytest.skip("needs Unix's signals, links or file modes")
