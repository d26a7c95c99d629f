"""A study's files: one self-contained page, the figures, JSON and CSV."""

import base64
import csv
import json
from collections.abc import Sequence
from pathlib import Path

import jinja2
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from ahirl.studies.jobs import Result
from ahirl.studies.study import Study
from ahirl.studies.summary import Curves
from ahirl_core.outputs import Outputs
from ahirl_operator.scripted import CLICKS

TITLES = {
    "labels": "Labels",
    "watched": "Episodes watched",
    "labels_per_episode": "Labels per episode",
    "steps": "Steps",
    "seconds": "Seconds",
    "episodes": "Test episodes",
    "success": "Success",
    "falls": "Falls",
    "timeouts": "Timeouts",
    "excess_cost": "Excess cost",
    "attempts": "Attempts",
}
SHARES = ("success", "falls", "timeouts", "excess_cost")


def report_files(folder: Path, *, force: bool = False, inputs: Sequence[Path] = ()) -> Outputs:
    """Check that a report may be written in a folder."""
    names = ("report.html", "results.json", "results.csv", "figure.png")
    return Outputs(*(folder / name for name in names), force=force, inputs=inputs)


def write_report(study: Study, results: Sequence[Result], files: Outputs) -> list[str]:
    """Write the files, and return what to tell the user."""
    with files.staged() as page:
        sentences = _write(study, results, page.parent)
    return [*sentences, f"wrote {files.path}"]


def _write(study: Study, results: Sequence[Result], folder: Path) -> list[str]:
    curves = Curves.by_method(results)
    summary = {name: each.plain() for name, each in curves.items()}
    (folder / "results.json").write_text(json.dumps(summary, indent=2), encoding="utf-8")

    rows = [
        {"method": result["method"], "seed": result["seed"], **point}
        for result in results
        for point in result["curve"]
    ]
    columns = {name: title for name, title in TITLES.items() if any(name in row for row in rows)}
    with (folder / "results.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, ["method", "seed", *columns])
        writer.writeheader()
        writer.writerows(rows)

    findings, pictures = study.findings(curves), []
    for name, figure in ({"figure": _plot(study, curves)} | findings.figures).items():
        figure.savefig(path := folder / f"{name}.png")
        pictures.append(base64.b64encode(path.read_bytes()).decode())
    operators = {name for result in results for name in result.get("operators", CLICKS)}
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True).render(
        study=study,
        findings=findings.sentences,
        summary=summary,
        scripted=operators & CLICKS.keys(),
        others=operators - CLICKS.keys(),
        columns=columns,
        number=_number,
        pictures=pictures,
    )
    (folder / "report.html").write_text(page, encoding="utf-8")
    return findings.sentences


def _number(name: str, value: float) -> str:
    return format(value, ".1%" if name in SHARES else ".1f" if "_per_" in name else ",.0f")


def _plot(study: Study, curves: dict[str, Curves]) -> Figure:
    titles = list(dict.fromkeys(map(study.row_of, curves)))
    figure = Figure((4.4 * len(study.panels), 4.2 * len(titles)), layout="constrained")
    for title, row in zip(titles, figure.subfigures(len(titles), squeeze=False)[:, 0], strict=True):
        shown = {name: each for name, each in curves.items() if study.row_of(name) == title}
        panels = row.subplots(1, len(study.panels), squeeze=False)[0]
        for axes, (x, y) in zip(panels, study.panels, strict=True):
            _panel(axes, shown, x, y)
        row.suptitle(title, parse_math=False)
        names = [name.replace("$", r"\$") for name in shown]
        row.legend(panels[0].lines, names, loc="outside lower center", ncols=4, frameon=False)
    return figure


def _panel(axes: Axes, curves: dict[str, Curves], x: str, y: str) -> None:
    """Draw medians, with the range as a band."""
    for index, each in enumerate(curves.values()):
        if x in each.metrics and y in each.metrics:
            along, values, colour = each.median(x), each.metrics[y], f"C{index}"
            axes.plot(along, each.median(y), "o-", color=colour, markersize=4)
            low, high = values.min(axis=0), values.max(axis=0)
            axes.fill_between(along, low, high, color=colour, alpha=0.1, linewidth=0)
    axes.set(xlabel=TITLES[x], ylabel=TITLES[y])
    axes.grid(alpha=0.3)
    if x == "steps":
        axes.xaxis.set_major_formatter(EngFormatter())
    if y in SHARES:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if y == "excess_cost":  # a few early seeds would flatten the rest
        axes.set_ylim(top=min(axes.get_ylim()[1], 1.0), bottom=max(axes.get_ylim()[0], -0.3))
