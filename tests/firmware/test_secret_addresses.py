"""A camera's address is a secret but for its scheme and host, however the camera takes its password."""

import json
import zipfile

import pytest

from firmware.settings import load_settings
from firmware.settings.addresses import stream_of
from tests.broker import free_port

ADDRESSES = [
    "rtsp://HOST/user=admin&password=hunter2&channel=1",
    "rtsp://HOST/user=admin&password=a@hunter2&channel=1",
    "rtsp://HOST/user=admin_password=hunter2_channel=1_stream=0.sdp?real_stream",
    'rtsp://admin:a"hunter2@HOST/live',
    "rtsp://admin:it's hunter2\\@HOST/live",
    "rtsp://admin:12/hunter2@HOST/live",
    "rtsp://admin:x@HOST/live@hunter2",
    "http://HOST/hunter2/video",
    "http://HOST?key=hunter2",
    "rtsp:/HOST/hunter2",
    "HOST/user=admin&password=hunter2",
    "admin:hunter2@HOST",
]


def backed_up(cli, tmp_path):
    assert cli("backup", tmp_path / "b.zip").status == 0
    with zipfile.ZipFile(tmp_path / "b.zip") as archive:
        return archive.read("settings.toml").decode()


@pytest.mark.parametrize("address", ADDRESSES)
@pytest.mark.unix
def test_it_is_not_printed_backed_up_or_left_readable_and_outlasts_a_restore(cli, home, tmp_path, address):
    address, file = address.replace("HOST", f"127.0.0.1:{free_port()}"), home / "settings.toml"
    runs = [cli("settings", "camera.source", address), cli("settings", "--json")]
    assert ([run.status for run in runs], file.stat().st_mode & 0o077) == ([0, 0], 0)
    runs.append(cli("settings", "camera.source", address + "x" * 200))
    runs.append(cli("calibrate", "--yes"))
    assert runs[-1].status == 1
    assert "hunter2" not in repr(runs) + backed_up(cli, tmp_path)
    cli("restore", tmp_path / "b.zip")
    assert (load_settings(file).camera.source, file.stat().st_mode & 0o077) == (address, 0)


def test_nor_is_it_in_a_report_or_in_the_answer_to_a_slip(cli, tmp_path):
    address = f'http://127.0.0.1:{free_port()}/user=admin&password=a" hunter2'
    runs = [cli("settings", f"camera.source={address}"), cli("settings", "web.port", address), cli("run", address)]
    runs.append(cli("settings", "camera.source", address))
    runs.append(cli("doctor", "--yes", "--report", tmp_path / "report"))
    said = repr(runs) + (tmp_path / "report/report.json").read_text()
    assert ("hunter2" in said, "http://127.0.0.1" in runs[-1].out) == (False, True)


@pytest.mark.parametrize(
    "text",
    [
        '[camera]\nsource = "rtsp://ada:a"hunter2@cam/live"\n',
        "\ufeff[camera]\r\nsource = 'rtsp://cam/hunter2' # the door\r\n",
        '[camera]\nsorce = "rtsp://cam/a b hunter2"\n',
        'camera = {source = "rtsp://cam/\\"hunter2", mains_hz = 60}\n',
        '[camera]\nsource = """\nrtsp://cam/\\\n  hunter2"""\n',
        '[camera]\n# source = "10.0.0.2/password=hunter2"\n# was rtsp://ada:a" hunter2@cam\n',
    ],
)
@pytest.mark.unix
def test_a_file_edited_by_hand_becomes_private_and_its_backup_holds_no_secret(cli, home, tmp_path, text):
    home.mkdir()
    text += '[convention]\nrules_url = "https://example.org/rules" # ours\n'
    (file := home / "settings.toml").write_bytes(text.encode())
    file.chmod(0o644)
    said, kept = repr(cli("settings")), backed_up(cli, tmp_path)
    assert ("hunter2" in said + kept, file.stat().st_mode & 0o077) == (False, 0)
    assert '"https://example.org/rules" # ours' in kept


@pytest.mark.parametrize("source", ["pi", "usb:HD (046d:0825)", "rtsp://cam.local:554", "~/My films/a.mp4", "C:/a.mp4"])
def test_a_camera_with_no_secret_is_shown_and_backed_up(cli, tmp_path, source):
    assert source in cli("settings", "camera.source", source).out
    assert json.dumps(source) in backed_up(cli, tmp_path)


@pytest.mark.parametrize(
    ("address", "url", "login", "shown"),
    [
        ("rtsp://10.0.0.2/user=a&password=b@c", "rtsp://10.0.0.2/user=a&password=b@c", None, "rtsp://10.0.0.2"),
        ("rtsp://a:b@c/d#@10.0.0.2:554/e@f", "rtsp://10.0.0.2:554/e@f", ("a", "b@c/d#"), "rtsp://10.0.0.2:554"),
        ("rtsp://a:b@cam/c@d", "rtsp://d", ("a", "b@cam/c"), "rtsp://(hidden)"),
        ("http://[::1]:80/video", "http://[::1]:80/video", None, "http://[::1]:80"),
    ],
)
def test_where_the_host_is_in_doubt_it_is_hidden_too(address, url, login, shown):
    stream = stream_of(address)
    assert (stream.url, stream.login, str(stream)) == (url, login, shown)
