"""A real Mosquitto on a free loopback port. It keeps nothing on disk, so a kill loses all that it holds."""

import getpass
import os
import shutil
import socket
import subprocess

import pytest

from tests.discord import until

MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ.get('PATH', '')}{os.pathsep}/usr/sbin")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Mosquitto:
    def __init__(self, folder):
        self.port, self._folder, self._process = free_port(), folder, None
        self.url = f"mqtt://127.0.0.1:{self.port}"

    def start(self, login=None, rights=None):
        """`login` is a user and a password, and `rights` the text of an access list."""
        lines = [f"listener {self.port} 127.0.0.1", f"user {getpass.getuser()}", "set_tcp_nodelay true"]
        if login:
            subprocess.run(["mosquitto_passwd", "-c", "-b", self._folder / "passwords", *login], check=True)
        lines.append(f"password_file {self._folder / 'passwords'}" if login else "allow_anonymous true")
        if rights:
            (self._folder / "rights").write_text(rights)
            lines.append(f"acl_file {self._folder / 'rights'}")
        (config := self._folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")
        self._process = subprocess.Popen([MOSQUITTO, "-c", config], stderr=subprocess.DEVNULL)
        until(self._answers)
        return self

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def _answers(self):
        with socket.socket() as caller:
            return caller.connect_ex(("127.0.0.1", self.port)) == 0


@pytest.fixture
def broker(tmp_path):
    """Not yet started."""
    if not MOSQUITTO:
        pytest.skip("no mosquitto: apt install mosquitto")
    yield (mosquitto := Mosquitto(tmp_path))
    mosquitto.kill()
