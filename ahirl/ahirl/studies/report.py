"""A study's files: one self-contained page, the figure, JSON and CSV."""

import base64
import csv
import json
from collections.abc import Sequence
from pathlib import Path

import jinja2
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ahirl.studies.catalogue import Study
from ahirl.studies.jobs import Result
from ahirl.studies.summary import Curves

TITLES = {
    "labels": "Labels",
    "watched": "Episodes watched",
    "success": "Success",
    "falls": "Falls",
    "timeouts": "Timeouts",
    "excess_cost": "Excess cost",
    "attempts": "Attempts",
}
SHARES = ("success", "falls", "timeouts", "excess_cost")


def write_report(study: Study, results: Sequence[Result], folder: Path) -> list[str]:
    """Write the files, and return the findings."""
    curves = Curves.by_method(results)
    summary = {name: each.plain() for name, each in curves.items()}
    (folder / "results.json").write_text(json.dumps(summary, indent=2), encoding="utf-8")

    rows = [
        {"method": result["method"], "seed": result["seed"], **point}
        for result in results
        for point in result["curve"]
    ]
    with (folder / "results.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)

    _plot(study, curves).savefig(folder / "figure.png")
    findings = study.findings(curves, folder)
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True).render(
        study=study,
        findings=findings,
        summary=summary,
        first=rows[0],
        columns={name: title for name, title in TITLES.items() if any(name in row for row in rows)},
        shares=SHARES,
        pictures=[
            base64.b64encode((folder / name).read_bytes()).decode()
            for name in ("figure.png", *study.pictures)
        ],
    )
    (folder / "report.html").write_text(page, encoding="utf-8")
    return findings


def _plot(study: Study, curves: dict[str, Curves]) -> Figure:
    figure = Figure((4.6 * len(study.panels), 4.4), layout="constrained")
    legend = {}
    for number, (x, y) in enumerate(study.panels, start=1):
        axes = figure.add_subplot(1, len(study.panels), number, xlabel=TITLES[x], ylabel=TITLES[y])
        for index, (name, each) in enumerate(curves.items()):
            if y in each.metrics:
                along, values, colour = each.median(x), each.metrics[y], f"C{index}"
                (legend[name],) = axes.plot(along, each.median(y), "o-", color=colour, markersize=4)
                low, high = values.min(axis=0), values.max(axis=0)
                axes.fill_between(along, low, high, color=colour, alpha=0.08, linewidth=0)
        if y in SHARES:
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        if y == "excess_cost":  # a few early seeds would flatten the rest
            axes.set_ylim(top=min(axes.get_ylim()[1], 1.0), bottom=max(axes.get_ylim()[0], -0.3))
        axes.grid(alpha=0.3)
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=4, frameon=False)
    return figure
