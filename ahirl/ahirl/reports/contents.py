"""What a run's report says, worked out from its labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import groupby

import numpy as np

from ahirl.evaluation import Evaluation
from ahirl_core import polylines
from ahirl_core.arrays import Bools, Floats
from ahirl_core.tasks import Outcome
from ahirl_core.words import counted
from ahirl_core.world import World
from ahirl_core.worlds import Worlds
from ahirl_high_level.labels import Kind, Label
from ahirl_high_level.learned import Learned
from ahirl_high_level.pilot import route_from
from ahirl_high_level.planner.policy import Planner
from ahirl_high_level.policy import Policy
from ahirl_high_level.rule_finding import SURE, learned_by
from ahirl_high_level.settings import Settings
from ahirl_high_level.vision.camera_sensor import CameraSensor
from ahirl_operator.scripted import CLICKS

TASKS = 40  # on which routes before and after are compared
SHOWN = 4  # of those, in a building
CHANGED = 1.0  # m between two routes at some point, past which they differ
_OPERATORS = {
    "web": "a person on the page",
    "rviz": "a person in RViz",
    "scripted": "the scripted operator",
    "": "an unnamed operator",
}
_KINDS = {
    Kind.ASKED: "click",
    Kind.CORRECTION: "click",
    Kind.ACCEPTED: "accept",
    Kind.SKIPPED: "skip",
    Kind.TRIP: "recorded drive",
    Kind.FORGET: "forgotten area",
}


@dataclass(frozen=True)
class BeforeAndAfter:
    """A few routes on one world before teaching and after, and what came of all those tried."""

    world: World
    before: list[Floats]
    after: list[Floats]
    result: str  # a clause
    about: str


@dataclass(frozen=True)
class Contributor:
    """One operator's part in a run."""

    name: str
    gave: str
    when: str
    seconds: float | None  # the median from a request to its answer, for a person


@dataclass(frozen=True, eq=False)
class Contents:
    """All that the page shows. `policy` is the one fitted to `labels`."""

    settings: Settings
    worlds: Worlds
    labels: Sequence[Label]
    policy: Policy

    @cached_property
    def planner(self) -> Planner | None:
        """The policy, briefed, if it learns a cost from the map."""
        policy = self.policy.briefed(self.settings.briefing(self.worlds))
        return policy if isinstance(policy, Planner) and not policy.sees else None

    @property
    def building(self) -> World | None:
        """The world, if its places can be learned."""
        return self.worlds.fixed if self.planner and self.worlds.permanent else None

    @cached_property
    def learned(self) -> Learned:
        """The building's rules, numbered as in the viewers."""
        if not (self.planner and self.building):
            return Learned()
        return learned_by(self.planner, self.building, self.labels)

    @property
    def headline(self) -> str:
        """The result in a sentence."""
        if not self.labels:
            return f"Nothing has been taught yet; {self.comparison.result}."
        sources = Counter(
            "label" if each.kind.is_answer else _KINDS[each.kind] for each in self.labels
        )
        del sources[_KINDS[Kind.FORGET]]
        source = (
            " and ".join(counted(count, noun) for noun, count in sources.items()) or "no labels"
        )
        if not self.building:
            return f"After {source}, {self.comparison.result}."
        learned = self.learned.listed or "no clear area, lane or side"
        noun = self.worlds.robot.noun
        return f"From {source}, {noun} has learned {learned}; {self.comparison.result}."

    @cached_property
    def comparison(self) -> BeforeAndAfter:
        """Planned routes in a building, and elsewhere walked ones."""
        untaught = type(self.policy)(self.settings.seed)
        evaluation = Evaluation(
            worlds=self.worlds,
            settings=self.settings,
            camera=CameraSensor.of(self.settings),
            episodes=TASKS,
            seed=self.settings.seed,
        )
        compare = _planned if self.building else _walked
        return compare(evaluation, untaught, self.policy)

    @cached_property
    def unsure(self) -> tuple[Bools, float] | None:
        """The nodes that labels have said little about, as [row, col], and their share."""
        if not (self.planner and self.building):
            return None
        costs = self.planner.cost_map(self.building)
        floor = costs.roadmap.open & (costs.roadmap.clearance > 0)
        unsure = floor & (costs.uncertainty >= SURE)
        return unsure.reshape(costs.roadmap.shape), float(unsure.sum() / floor.sum())

    @property
    def recognition(self) -> str:
        """Whether this is the building that was taught, if that needs saying."""
        return (
            self.planner.recognition(self.building).text if self.planner and self.building else ""
        )

    @property
    def floors(self) -> dict[str, tuple[float, float, float]]:
        """Each floor type's cost beside plain floor's, and a 90% interval."""
        return self.policy.floor_costs() if isinstance(self.policy, Planner) else {}

    @property
    def contributors(self) -> list[Contributor]:
        """Who gave the labels."""

        def who(label: Label) -> tuple[str, str]:
            return label.participant, label.operator

        groups = groupby(sorted(self.labels, key=who), who)
        return [_contributor(*names, list(labels)) for names, labels in groups]


def _planned(evaluation: Evaluation, *policies: Policy) -> BeforeAndAfter:
    tasks = [evaluation.task(number) for number in range(evaluation.episodes)]
    before, after = (
        [route_from(plan(task), task.robot, task.start) for task in tasks]
        for plan in map(evaluation.planner, policies)
    )
    apart = np.array(
        [
            max(polylines.distances(a, b).max(), polylines.distances(b, a).max())
            for a, b in zip(before, after, strict=True)
        ]
    )
    most = np.argsort(-apart, kind="stable")[:SHOWN]
    return BeforeAndAfter(
        tasks[0].world,
        [before[number] for number in most],
        [after[number] for number in most],
        f"{(apart > CHANGED).sum()} of {len(tasks)} routes differ from the untaught ones",
        f"The {SHOWN} that changed most of {len(tasks)} routes between random places. "
        f"A route differs if it moved by over {CHANGED:g}\N{NBSP}m somewhere.",
    )


def _walked(evaluation: Evaluation, *policies: Policy) -> BeforeAndAfter:
    before, after = map(evaluation.walks, policies)
    was, now = (np.array([w.outcome is Outcome.SUCCESS for w in each]) for each in (before, after))
    shown = int(np.argmax(now & ~was))
    return BeforeAndAfter(
        after[shown].task.world,
        [before[shown].path],
        [after[shown].path],
        f"{evaluation.worlds.robot.noun} reaches {now.sum()} of {len(now)} test goals by itself, "
        f"against {was.sum()} untaught",
        f"One of the {len(now)} test episodes: the first, if any, that only the taught policy "
        "finishes. The star is where the path ended.",
    )


def _contributor(participant: str, operator: str, labels: list[Label]) -> Contributor:
    by = f"the scripted operator “{operator}”" if operator in CLICKS else operator
    by = _OPERATORS.get(operator, by)
    counts = Counter(_KINDS[label.kind] for label in labels)
    times = sorted(label.time for label in labels if label.time)
    days = [f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d}" for time in times[:1] + times[-1:]]
    waits = [label.response_time for label in labels if label.response_time]
    return Contributor(
        f"{participant}, as {by}" if participant else by,
        ", ".join(counted(count, noun) for noun, count in counts.most_common()),
        " to ".join(dict.fromkeys(days)),
        float(np.median(waits)) if waits and operator not in CLICKS else None,
    )
