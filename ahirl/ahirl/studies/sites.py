"""`ahirl study sites`."""

from collections.abc import Iterator
from dataclasses import replace

from ahirl.studies.jobs import Job
from ahirl.studies.metrics import TITLES, shown
from ahirl.studies.site_jobs import Site, SiteTeaching, SiteUntaught
from ahirl.studies.study import Findings, Study
from ahirl.studies.summary import Curves
from ahirl_core.errors import InputError
from ahirl_high_level.settings import Settings

CLEAN, EXCESS, KEPT = 0.95, 0.2, 0.9  # the levels at which labels are counted
_SETTINGS = Settings(world="site", robot="wheeled")
_MARKS = (20, 40, 60, 100, 150)
# By the name that a table's methods end in: its title, its site, and its marks.
_VARIANTS = {
    "": ("", Site(), _MARKS),
    "turned": ("turned by 30°", Site(turn=30), (60, 100)),
    "side": ("a side to keep", Site(only_side=True), (5, 10, 20)),
    "side-elsewhere": (
        "a side to keep, tested in another building",
        Site(only_side=True, elsewhere=True),
        (5, 10, 20),
    ),
    "moved": ("after an area has moved", Site(moved_after=60), (0, 15, 30)),
}


def _methods() -> Iterator[tuple[str, Job]]:
    for variant, (_, site, marks) in _VARIANTS.items():
        taught = SiteTeaching(marks=marks, settings=_SETTINGS, site=site)
        yield variant or "default", taught
        if not variant:
            yield "random-tasks", taught.but(settings=_SETTINGS.changed(start="random"))
            yield "sloppy", taught.but(operator="sloppy")
        for steering in ("straight", "hand-set"):
            name = f"{steering}:{variant}" if variant else steering
            yield name, SiteUntaught(steering=steering, settings=_SETTINGS, site=site)


def _table(name: str) -> str:
    return _VARIANTS.get(name.rpartition(":")[2], _VARIANTS[""])[0]


def with_rules(study: Study, **rules: str) -> Study:
    """Give the operators rules by name, and keep the methods that the building's rules allow."""
    methods: dict[str, Job] = {}
    for name, job in study.methods.items():
        if not isinstance(job, SiteTeaching | SiteUntaught):
            if any(rules.values()):
                raise InputError("--avoid, --lanes and --keep are for `ahirl study sites`")
            return study
        if not methods:
            if not (worlds := job.settings.worlds()).permanent:
                raise InputError(f"this study needs one building, and '{worlds.name}' is not one")
            if not (wanted := worlds.rules(**rules)):
                raise InputError("the map has no rules to learn; name --avoid, --lanes or --keep")
        if wanted.avoid or not job.site.moved_after:
            methods[name] = job.but(site=job.site.model_copy(update=rules))
    return replace(study, methods=methods)


def _course(each: Curves, metric: str, level: float) -> str:
    """Say where a metric ends, and when it first reached a level."""
    first = each.first_under if metric == "excess_cost" else each.first_over
    end = f"{shown(metric, each.median(metric)[-1])} {TITLES[metric].lower()}"
    if (labels := first(level, metric)) is None:
        return f"{end} (short of {level:.0%})"
    when = "by" if labels == each.median("labels")[0] else "near"
    return f"{end} (first at {level:.0%} {when} {labels:.0f} labels)"


def _findings(curves: dict[str, Curves]) -> Findings:
    said, needed = [], {}
    for name, each in curves.items():
        if len(marks := each.median("labels")) == 1:  # it needs no clicks
            continue
        levels = (
            {"kept_side": KEPT}
            if name.startswith("side")
            else {"clean": CLEAN, "excess_cost": EXCESS}
        )
        courses = [_course(each, *level) for level in levels.items() if level[0] in each.metrics]
        if courses:
            said.append(f"From {marks[-1]:.0f} labels, {name} has {' and '.join(courses)}.")
        needed[name] = each.first_under(EXCESS, "excess_cost")
        if "reused" in each.metrics:
            before, *_, after = each.median("reused")
            said.append(
                f"{name}: of the routes that should cross the old area, {after:.0%} do at the last "
                f"mark, and {before:.0%} at the first."
            )
    if (ours := needed.get("default")) and "random-tasks" in needed:
        theirs = needed["random-tasks"] or curves["random-tasks"].median("labels")[-1]
        bound = "" if needed["random-tasks"] else "under "
        said.append(
            f"Chosen tasks need {bound}{ours / theirs:.0%} of the labels of random ones "
            f"to reach {EXCESS:.0%} excess cost."
        )
    return Findings(said)


STUDY = Study(
    title="A building's unwritten rules",
    about=(
        "The wheeled robot is taught with --ask route, and its planned routes are scored by the "
        "operator's rules. The selector chooses the tasks, but for random-tasks. In side, the one "
        "rule is a side to keep. In moved, the only rules are the areas to avoid; the busiest "
        "moves after 60 labels, and labels are counted from then."
    ),
    methods=dict(_methods()),
    panels=(
        ("labels", "excess_cost"),
        ("labels", "clean"),
        ("labels", "kept_side"),
        ("labels", "reused"),
    ),
    findings=_findings,
    seeds=6,
    table_of=_table,
)
