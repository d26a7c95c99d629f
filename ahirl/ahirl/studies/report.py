"""A study's files: one self-contained page, the figures, JSON and CSV."""

import csv
import json
from collections.abc import Sequence
from pathlib import Path

import jinja2

from ahirl.pictures import inline
from ahirl.studies import plots
from ahirl.studies.jobs import Result
from ahirl.studies.metrics import TITLES, shown
from ahirl.studies.study import Study
from ahirl.studies.summary import Curves
from ahirl.studies.tables import Table
from ahirl_core.outputs import Outputs
from ahirl_operator.scripted import CLICKS

QUICK = "This was a quick run, which only shows that the study works: draw no conclusion from it."


def report_files(folder: Path, *, force: bool = False, inputs: Sequence[Path] = ()) -> Outputs:
    """Check that a report may be written in a folder."""
    names = ("report.html", "results.json", "results.csv", "figure.png")
    return Outputs(*(folder / name for name in names), force=force, inputs=inputs)


def write_report(study: Study, results: Sequence[Result], files: Outputs) -> list[str]:
    """Write the files, and return what to tell the user, with the result first."""
    curves = Curves.by_method(results)
    tables, findings = Table.all_of(study, curves), study.findings(curves)
    headline = findings.headline or tables[0].result()
    headline = f"In a quick run: {headline}" if study.quick else headline
    summary = {name: each.plain() for name, each in curves.items()}
    operators = {name for result in results for name in result.get("operators", CLICKS)}
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True).render(
        study=study,
        headline=headline,
        warning=QUICK if study.quick else "",
        findings=findings,
        tables=tables,
        summary=summary,
        scripted=operators & CLICKS.keys(),
        others=operators - CLICKS.keys(),
        titles=TITLES,
        columns=_columns(curves),
        shown=shown,
        plots=plots,
        inline=inline,
    )
    with files.staged() as path:
        path.write_text(page, encoding="utf-8")
        path.with_name("results.json").write_text(json.dumps(summary, indent=2), encoding="utf-8")
        _write_csv(results, _columns(curves), path.with_name("results.csv"))
        figures = {"figure": plots.overview(tables, study.panels)} | findings.figures
        for name, figure in figures.items():
            figure.savefig(path.with_name(f"{name}.png"))
    others = [table.result() for table in tables[not findings.headline :]]
    return [headline, *[QUICK] * study.quick, *others, *findings.sentences, f"wrote {files.path}"]


def _columns(curves: dict[str, Curves]) -> list[str]:
    return [name for name in TITLES if any(name in each.metrics for each in curves.values())]


def _write_csv(results: Sequence[Result], columns: list[str], path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, ["method", "seed", *columns])
        writer.writeheader()
        for result in results:
            named = {"method": result["method"], "seed": result["seed"]}
            writer.writerows(named | point for point in result["curve"])
