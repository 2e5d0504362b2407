from enum import StrEnum
from typing import NamedTuple


class Severity(StrEnum):
    OK = "ok"
    WARN = "warn"
    FAIL = "fail"
    SKIP = "skip"


class Finding(NamedTuple):
    check: str
    status: Severity
    detail: str
    fix: str = ""

    def __str__(self) -> str:
        line = f"{self.status.upper():5} {self.check:12} {self.detail}"
        return f"{line}\n{'':19}Fix: {self.fix}" if self.fix else line
