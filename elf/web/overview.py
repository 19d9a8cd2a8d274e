"""What ELF has done in this project, in counts."""

from flask import Blueprint, Response, request

from elf.learning.reports.metrics import Day, metrics
from elf.review.cues import lacking_cues
from elf.review.listing import selected
from elf.web.charts import Chart, chart
from elf.web.paging import paged
from elf.web.site import page, site_catalog, site_entries, site_journal

pages = Blueprint("overview", __name__)

_PERIODS = (7, 30, 90)
_ROWS = 8


@pages.get("/")
def show() -> Response:
    catalog, asked = site_catalog(), request.args.get("days", type=int)
    entries, settings = site_entries(), catalog.rulebook().settings
    in_force = [entry for entry in selected(entries) if catalog.in_force(entry)]
    days = asked if asked and asked in _PERIODS else 30
    found = metrics(catalog.workspace, site_journal(), settings, in_force, days)
    return page(
        "overview",
        metrics=found,
        periods=_PERIODS,
        charts=_charts(found.daily),
        in_force=len(in_force),
        most_used=[use for use in found.entries if use.uses][:_ROWS],
        unused=paged(found.unused, _ROWS),
        capture=settings.capture,
        uncued=len(lacking_cues(catalog)),
    )


def _charts(daily: list[Day]) -> list[Chart]:
    days = [day.day for day in daily]

    def counts(name: str) -> list[float]:
        return [getattr(day.counts, name) for day in daily]

    latency = {
        "p95 ms": [day.latency.p95_ms or 0 for day in daily],
        "p50 ms": [day.latency.p50_ms or 0 for day in daily],
    }
    failures = {"failures": counts("failures"), "repeated": counts("repeated_failures")}
    return [
        chart("Injections", days, {"injections": counts("injections")}),
        chart("Characters injected", days, {"characters": counts("injected_chars")}),
        chart("Hook latency", days, latency),
        chart("Blocks", days, {"blocks": counts("blocks")}),
        chart("Rewrites", days, {"rewrites": counts("rewrites")}),
        chart("Failures", days, failures),
    ]
