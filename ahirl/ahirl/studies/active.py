"""`ahirl study active`."""

from collections.abc import Iterator

from ahirl.studies.jobs import Teaching
from ahirl.studies.study import Findings, Study
from ahirl.studies.summary import Curves
from ahirl_high_level.settings import Settings

MARKS = (5, 10, 20, 30, 60, 120)  # of every method
LEVEL = 0.1  # the excess cost at which labels are counted
_OPERATORS = ("sloppy", "waypoint", "lazy", "random")


def _on_floors(
    start: str = "ensemble", ask: str = "unsure", operator: str = "scripted"
) -> Teaching:
    settings = Settings.of(world="floors", start=start, ask=ask)
    return Teaching(marks=MARKS, settings=settings, operator=operator)


def _findings(curves: dict[str, Curves]) -> Findings:
    taught = {
        name: each
        for name, each in curves.items()
        if "excess_cost" in each.metrics and each.median("labels")[-1]
    }
    needed = {name: each.first_under(LEVEL, "excess_cost") for name, each in taught.items()}
    said = [_reaches(name, each, needed[name]) for name, each in taught.items()]
    if (ours := needed.get("default")) and "dagger" in needed:
        theirs = needed["dagger"] or taught["dagger"].median("labels")[-1]
        bound = "" if needed["dagger"] else "under "
        said.append(f"default needs {bound}{ours / theirs:.0%} of plain DAgger's labels.")
    return Findings([*said, *_against_untaught(taught, curves.get("hand-set"))])


def _reaches(name: str, each: Curves, labels: float | None) -> str:
    first, *_, last = each.median("labels")
    text = f"is short of {LEVEL:.0%} excess cost at {last:.0f} labels"
    if labels is not None:
        watched = each.first_under(LEVEL, "excess_cost", "watched")
        when = f"{'by' if labels == first else 'at about'} {labels:.0f} labels"
        text = f"reaches {LEVEL:.0%} excess cost {when} and {watched:.0f} episodes"
    if "held" in each.metrics:
        text += f"; its 90% intervals hold {each.metrics['held'].mean():.0%} of the true costs"
    return f"{name} {text}."


def _against_untaught(taught: dict[str, Curves], untaught: Curves | None) -> Iterator[str]:
    if taught and untaught:
        worst = max(taught, key=lambda name: taught[name].median("excess_cost").max())
        points = 100 * (taught[worst].median("excess_cost") - untaught.median("excess_cost")).max()
        yield (
            f"At its worst mark, the worst method ({worst}) has {abs(points):.1f} points "
            f"{'more' if points > 0 else 'less'} excess cost than the untaught planner."
        )


STUDY = Study(
    title="Active learning on floors",
    about=(
        "The default chooses starts by the ensemble and asks when unsure; dagger is plain DAgger, "
        "with random starts and a label at every subgoal. Others are named START-ASK, or "
        "default-OPERATOR. All refit the planner after every label, and are measured at the same "
        "marks. The noise selector is left out: it perturbs velocities, which the planner ignores."
    ),
    methods={
        "default": _on_floors(),
        "dagger": _on_floors("random", "always"),
        "random-unsure": _on_floors("random"),
        "regret-unsure": _on_floors("regret"),
        "ensemble-always": _on_floors(ask="always"),
        **{f"default-{name}": _on_floors(operator=name) for name in _OPERATORS},
    },
    panels=(("labels", "excess_cost"), ("watched", "excess_cost"), ("labels", "success")),
    findings=_findings,
    seeds=6,
)
