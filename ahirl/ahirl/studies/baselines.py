"""`ahirl study baselines`."""

from ahirl.studies.jobs import Baseline, Teaching
from ahirl.studies.study import Findings, Study
from ahirl.studies.summary import Curves
from ahirl_high_level.settings import Settings


def _findings(curves: dict[str, Curves]) -> Findings:
    return Findings(
        [
            f"{name}: median success {each.median('success')[-1]:.1%}, and "
            f"{each.final('success').min():.1%} for the worst seed, after "
            f"{each.median('seconds')[-1]:.0f} s of CPU time, "
            f"{each.median('steps')[-1]:,.0f} steps and {each.median('labels')[-1]:.0f} labels."
            for name, each in curves.items()
            if "seconds" in each.metrics
        ]
    )


STUDY = Study(
    title="Reward alone, beside clicks",
    about=(
        "HAC with two and three levels, and HIRO, learn four-rooms from scratch: no labels, no "
        "map and no pretrained controller. Our default has the map, a search and clicks. Its "
        "time and steps include training a controller from scratch, and leave out the time that "
        "a person would take to click. Four-rooms has one layout, so tests differ only in starts "
        "and goals."
    ),
    methods={
        **{name: Baseline(name=name) for name in ("hac3", "hiro", "hac2")},
        "default": Teaching(
            marks=(0, 3, 10, 30), settings=Settings(world="four-rooms"), own_controller=True
        ),
    },
    seeds=3,
    panels=(("seconds", "success"), ("steps", "success"), ("labels", "success")),
    findings=_findings,
)
