"""Is this die fair?"""

from firmware.records.fairness.report import Report, reports

__all__ = ["Report", "reports"]
