"""`ahirl study active`."""

from ahirl.studies.jobs import Teaching
from ahirl.studies.study import Findings, Study
from ahirl.studies.summary import Curves
from ahirl_high_level.settings import Settings

_MARKS = {"unsure": (10, 20, 30, 60), "always": (20, 60, 100, 160, 240)}


def _on_floors(start: str, ask: str, operator: str = "scripted") -> Teaching:
    settings = Settings.of(world="floors", start=start, ask=ask)
    return Teaching(marks=_MARKS[ask], settings=settings, operator=operator)


def _findings(curves: dict[str, Curves]) -> Findings:
    findings, needed = [], {}
    for name, each in curves.items():
        if (labels := each.first_under(0.1, "excess_cost")) is None:
            most = each.median("labels")[-1]
            findings.append(f"{name} does not reach 10% excess cost within {most:.0f} labels.")
            continue
        needed[name], watched = labels, each.first_under(0.1, "excess_cost", "watched")
        findings.append(
            f"{name} reaches 10% excess cost at {labels:.0f} labels and {watched:.0f} episodes."
        )
    for suffix in ("", "-sloppy"):
        ours, plain = f"default{suffix}", f"random-always{suffix}"
        if ours in needed and plain in needed:
            findings.append(f"{ours} needs {needed[ours] / needed[plain]:.0%} of {plain}'s labels.")
    return Findings(findings)


STUDY = Study(
    title="Active learning on floors",
    about=(
        "Each selector with each way of asking, named START-ASK; the default is "
        "ensemble-unsure. All refit the planner after every label. The noise selector is left "
        "out: it perturbs velocities, which the planner ignores."
    ),
    methods={
        "default": _on_floors("ensemble", "unsure").but(marks=(4, 7, *_MARKS["unsure"])),
        "regret-unsure": _on_floors("regret", "unsure"),
        "random-unsure": _on_floors("random", "unsure"),
        "regret-always": _on_floors("regret", "always"),
        "ensemble-always": _on_floors("ensemble", "always"),
        "random-always": _on_floors("random", "always").but(
            marks=(20, 30, 40, 50, *_MARKS["always"][1:])
        ),
        "default-sloppy": _on_floors("ensemble", "unsure", "sloppy"),
        "random-always-sloppy": _on_floors("random", "always", "sloppy"),
    },
    panels=(("labels", "excess_cost"), ("watched", "excess_cost"), ("labels", "success")),
    findings=_findings,
)
