"""Where the tower listens, and the names that it goes by."""

import json
import os
import socket
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from firmware.web import limits

LOOPBACK = "127.0.0.1"
_HOME_DOMAINS = ("", "local", "lan", "home", "home.arpa", "internal", "localdomain")
_VIRTUAL_ADAPTERS = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet", "tun", "utun", "tailscale", "wg")


def listen(port: int, share: bool) -> socket.socket:
    """Raises `OSError` if the port is taken."""
    listener = socket.create_server(("" if share else LOOPBACK, port), backlog=limits.CONNECTIONS)
    # Connections inherit these, so the kernel itself bounds and then drops a client that has stopped reading.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 64 * 1024)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, limits.STALL_SECONDS * 1000)
    return listener


def why_not(port: int, error: OSError) -> str:
    return f"Port {port} cannot be used ({os.strerror(error.errno or 0).lower()})"


def page_url(port: int, share: bool) -> str:
    """The address to give out. It is numeric, since many phones cannot look up a .local name."""
    return f"http://{_own_address() if share else LOOPBACK}:{port}/"


def note_address(file: Path, port: int, share: bool) -> None:
    """Saves this run's port and sharing for `dicetower phones pair`. They may differ from the settings."""
    with suppress(OSError):  # The demo makes no data folder, and a disk may be full.
        file.write_text(json.dumps({"version": 1, "port": port, "share": share}))


def noted_address(file: Path) -> tuple[int, bool] | None:
    """The port and sharing of the running tower. A note that a crash left behind counts for nothing."""
    with suppress(OSError, ValueError, KeyError, TypeError, OverflowError):
        noted = json.loads(file.read_bytes())
        socket.create_connection((LOOPBACK, noted["port"]), timeout=1).close()
        return noted["port"], bool(noted["share"])
    return None


def forget_address(file: Path, port: int) -> None:
    """Deletes the saved address, unless another run, such as a demo, has since saved its own."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        if json.loads(file.read_bytes())["port"] == port:
            file.unlink()


def _own_address() -> str:
    import ifaddr

    found = [
        (adapter.name.startswith(_VIRTUAL_ADAPTERS), address.is_link_local, not adapter.name.startswith("wl"), address)
        for adapter in ifaddr.get_adapters()
        for address in (ip_address(str(each.ip)) for each in adapter.ips if each.is_IPv4)
        if not address.is_loopback
    ]
    return str(min(found)[-1]) if found else LOOPBACK


def is_loopback(address: str) -> bool:
    return address.startswith("127.")


def is_own_host(host: str) -> bool:
    """Whether a Host header names this computer. Refusing other names stops DNS rebinding."""
    try:
        name = (urlsplit(f"//{host}").hostname or "").rstrip(".")
    except ValueError:
        return False
    try:
        ip_address(name)
    except ValueError:
        machine, _, domain = name.partition(".")
        return machine in ("localhost", socket.gethostname().lower().partition(".")[0]) and domain in _HOME_DOMAINS
    return True
