"""Safe writing of files."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

LOCK_SECONDS = 10


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write. A failure or a power cut leaves the old file or the new one, never half of one."""
    if path.exists() and not path.is_file():  # a rename would destroy a device or a pipe
        raise OSError(errno.EINVAL, "Not an ordinary file", str(path))
    target = Path(os.path.realpath(path))  # a link stays a link
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}.new")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename == str(draft):
            error.filename, error.filename2 = str(path), None
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def replace_file(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """For reading, changing and replacing a file that another thread or process may be changing too."""
    from filelock import FileLock, Timeout

    target = Path(os.path.realpath(path))
    lock = FileLock(target.with_name(f".{target.name}.lock"), timeout=LOCK_SECONDS, poll_interval=0.01)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise OSError(errno.EBUSY, "Another program is changing it", str(path)) from None
    except OSError:
        pass  # A folder that takes no lock file takes no new version either, and the write will say why.
    try:
        yield
    finally:
        lock.release()
