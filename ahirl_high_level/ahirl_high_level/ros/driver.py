"""The policy node while driving: the taught policy takes goals, and the run is only read."""

import uuid
from typing import Any

from ahirl_core.errors import InputError
from ahirl_core.ros import health, topics
from ahirl_core.ros.node import run
from ahirl_high_level.driving import Driving
from ahirl_high_level.learner import Learner
from ahirl_high_level.ros.directing import Directing
from ahirl_high_level.run import Run


class DriverNode(Directing[Driving]):
    """Its messages carry an id of their own, since they belong to no run."""

    def __init__(self, **options: Any) -> None:
        super().__init__("policy", **options)
        opened = Run.read(str(self.setting("run", "runs/ant", "The run folder")))
        given = self.given_settings()
        worlds, seed = opened.worlds(**given), given.get("seed", opened.settings.seed)
        briefing = opened.settings_with(**given).briefing(worlds)
        learner = Learner(opened.store, opened.checkpoints())
        self.direct(opened, uuid.uuid4().hex, Driving(learner, worlds, briefing, seed))
        self.listen(topics.CLICK, lambda click: self.answer(click, _refuse))
        health.report(self, [*health.DRIVING, *self.helpers])
        self.advance()


def _refuse(_: object) -> str:
    raise InputError("driving takes no labels; set a goal instead")


def main() -> None:
    """Run the node."""
    run(DriverNode)


if __name__ == "__main__":
    main()
