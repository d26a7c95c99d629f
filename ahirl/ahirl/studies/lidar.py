"""`ahirl study lidar`: what a network with no map learns, and from how many clicks."""

from collections.abc import Iterator
from contextlib import closing
from pkgutil import resolve_name
from typing import Any, Literal

import numpy as np

from ahirl.studies import significance
from ahirl.studies.jobs import Job, Result, Teaching
from ahirl.studies.study import Findings, Study
from ahirl.studies.summary import Curves
from ahirl_core.arrays import Floats
from ahirl_high_level.checkpoints import Checkpoints
from ahirl_high_level.learner import Learner
from ahirl_high_level.settings import Settings
from ahirl_high_level.store import Store

ENOUGH = 0.95  # success
MARKS, EARLY_MARKS = (100, 300), (3, 4, 6, 9, 13, 20, 30)
PLAIN = "random-always"
SELECTORS = ("ensemble", "noise", "random")


class Variant(Teaching):
    """The same teaching of a variant of the lidar policy, which is no `--policy`."""

    kind: Literal["aggrevate:Aggrevate", "plain_lidar:PlainLidar"]  # by name: torch imports slowly

    def run(self) -> Result:
        """Teach on from a learner of that kind with no labels."""
        kind = resolve_name(f"{__package__}.{self.kind}")
        fits = Checkpoints(self.settings.changed(seed=self.seed), kind=kind)
        with closing(Learner(Store(), fits)) as untaught:
            untaught.policy.result()
        return {"curve": self._teach(([], untaught))[0]}


def _taught(marks: tuple[int, ...] = MARKS, operator: str = "scripted", **settings: Any) -> Job:
    chosen = Settings.of(**{"policy": "lidar"} | settings)
    return Teaching(marks=marks, operator=operator, settings=chosen)


_ASKING = {
    f"{start}-{ask}": _taught(EARLY_MARKS, start=start, ask=ask)
    for ask in ("unsure", "always")
    for start in SELECTORS
}
_ASKING["aggrevate"] = Variant(**dict(_ASKING[PLAIN]), kind="aggrevate:Aggrevate")
_OPERATORS = {"sloppy": _taught(operator="sloppy"), "random": _taught(MARKS[:1], "random")}


def labels_needed(curves: Curves) -> Floats:
    """Return each seed's labels to reach `ENOUGH`, or twice the last mark if it never does."""
    needed = (Curves([each]).first_over(ENOUGH, "success") for each in curves.results)
    return np.array([2 * curves.median("labels")[-1] if n is None else n for n in needed])


def _findings(curves: dict[str, Curves]) -> Findings:
    sentences = [*_asking({name: curves[name] for name in _ASKING if name in curves})]
    for name, each in curves.items():
        if "path_length" in each.metrics and each.median("success")[-1] > 0.5:
            path, least = (each.median(n)[-1] for n in ("path_length", "shortest_length"))
            sentences.append(
                f"When it arrives, {name} has walked {path:.1f} m on average, {path / least:.2f} "
                f"times the shortest route's {least:.1f} m."
            )
    return Findings(sentences, headline=_headline(curves) if "lidar" in curves else "")


def _headline(curves: dict[str, Curves]) -> str:
    ours, straight, by_hand = (curves[name] for name in ("lidar", "straight", "hand-set-lidar"))
    verdict = significance.between(ours, straight, ours.final("success"), straight.final("success"))
    return (
        f"With no map, lidar reaches {ours.median('success')[0]:.1%} of goals from "
        f"{ours.median('labels')[0]:.0f} labels and {ours.median('success')[-1]:.1%} from "
        f"{ours.median('labels')[-1]:.0f}, where walking straight reaches "
        f"{straight.median('success')[-1]:.1%} ({verdict}) and hand-set weights on the same inputs "
        f"{by_hand.median('success')[-1]:.1%}."
    )


def _asking(curves: dict[str, Curves]) -> Iterator[str]:
    """Say when each median curve reaches `ENOUGH`, and test the seeds' against plain DAgger's."""
    plain = curves[PLAIN].first_over(ENOUGH, "success") if PLAIN in curves else None
    for name, each in curves.items():
        if (labels := each.first_over(ENOUGH, "success")) is None:
            most = each.median("labels")[-1]
            yield f"{name} does not reach {ENOUGH:.0%} within {most:.0f} labels."
            continue
        text = f"{name} reaches {ENOUGH:.0%} at {labels:.0f} labels"
        if plain and name != PLAIN:
            needed = labels_needed(each), labels_needed(curves[PLAIN])
            verdict = significance.between(each, curves[PLAIN], *needed)
            text += f", {labels / plain:.0%} of plain DAgger's ({verdict})"
        yield f"{text}."


def _table(method: str) -> str:
    return "ways of asking" if method in _ASKING else "operators" if method in _OPERATORS else ""


STUDY = Study(
    title="A network with no map",
    about=(
        "Every policy on unseen mazes, and then the lidar policy with each way of asking, named "
        "START-ASK, and with careless operators. random-always is plain DAgger. aggrevate asks as "
        "that does, and is told the operator's cost to go in every direction, which no person "
        "could give. The random operator is a control. lidar-no-openings lacks the three inputs "
        "that were designed to find unvisited ways round corners."
    ),
    methods={
        "lidar": _taught(),
        "lidar-no-openings": Variant(**dict(_taught()), kind="plain_lidar:PlainLidar"),
        "cnn": _taught(policy="cnn"),
        **{name: _taught(MARKS[1:], policy=name) for name in ("embedding", "mlp")},
        **{name: _taught(MARKS[:1], policy=name) for name in ("camera", "planner")},
        **_ASKING,
        **_OPERATORS,
        "lidar-paper": _taught(world="paper"),
        "lidar-labyrinth": _taught(MARKS[:1], world="labyrinth"),
    },
    ours=("lidar",),
    table_of=_table,
    panels=(("labels", "success"), ("watched", "success")),
    findings=_findings,
)
