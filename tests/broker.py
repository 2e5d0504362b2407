"""A real Mosquitto on a free loopback port. It keeps nothing on disk, so a kill loses all that it holds."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from threading import Thread

import pytest

from tests.discord import until

MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ.get('PATH', '')}{os.pathsep}/usr/sbin")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def self_signed(stem, name):
    """A certificate made as docs/hall.md says. Its key is beside it."""
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    command += ["-days", "3650", "-subj", "/CN=hall", "-addext", f"subjectAltName={name}"]
    subprocess.run([*command, "-keyout", f"{stem}.key", "-out", f"{stem}.crt"], check=True, capture_output=True)
    return stem.with_suffix(".crt")


class Relay:
    """A line to the broker that can fail as Wi-Fi does: the tower notices at once, and the broker much later."""

    def __init__(self, broker_port):
        self._listener, self._lines, self._cut = socket.create_server(("127.0.0.1", 0)), [], []
        self.port = self._listener.getsockname()[1]
        Thread(target=self._accept, args=(broker_port,), daemon=True).start()

    def cut_unnoticed(self):
        self._cut = list(self._lines)
        self._shut(tower for tower, _ in self._cut)

    def let_the_broker_notice(self):
        self._shut(broker for _, broker in self._cut)

    def close(self):
        self._shut(ends := [self._listener, *(end for line in self._lines for end in line)])
        for end in ends:
            end.close()

    def _shut(self, ends):
        for end in ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self, broker_port):
        with suppress(OSError):
            while True:
                line = self._listener.accept()[0], socket.create_connection(("127.0.0.1", broker_port))
                self._lines.append(line)
                for ends in (line, line[::-1]):
                    Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)


class Mosquitto:
    def __init__(self, folder):
        self.port, self._folder, self._process = free_port(), folder, None
        self.url = f"mqtt://127.0.0.1:{self.port}"

    def start(self, login=None, rights=None, tls=None):
        """`login` is a user and a password, `rights` the text of an access list, and `tls` a certificate's file."""
        lines = [f"listener {self.port} 127.0.0.1", f"user {getpass.getuser()}", "set_tcp_nodelay true"]
        if login:
            subprocess.run(["mosquitto_passwd", "-c", "-b", self._folder / "passwords", *login], check=True)
        lines.append(f"password_file {self._folder / 'passwords'}" if login else "allow_anonymous true")
        if rights:
            (self._folder / "rights").write_text(rights)
            lines.append(f"acl_file {self._folder / 'rights'}")
        if tls:
            lines += [f"certfile {tls}", f"keyfile {tls.with_suffix('.key')}"]
        (config := self._folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")
        self._process = subprocess.Popen([MOSQUITTO, "-c", config], stderr=subprocess.DEVNULL)
        until(self._answers)
        return self

    def freeze(self):
        self._process.send_signal(signal.SIGSTOP)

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
