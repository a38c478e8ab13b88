"""`scout report`: static HTML that opens from disk."""

from scout_env.report.pages.site import write_report

__all__ = ["write_report"]
