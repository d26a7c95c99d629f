"""The rows that need no clicks, which stand in every table."""

from typing import Literal

from ahirl.evaluation import Evaluation
from ahirl.studies.jobs import Job, Result
from ahirl_high_level.settings import Settings

SteeringName = Literal["straight", "hand-set", "hand-set-lidar"]
_OF_THE_WORLD = {"world", "scale", "floor", "robot", "radius"}


class NoClicks(Job):
    """Walking straight, or the planner or the lidar's inputs with weights that were set by hand."""

    steering: SteeringName
    settings: Settings

    @classmethod
    def beside(cls, settings: Settings, steering: SteeringName) -> "NoClicks":
        """Make the row for a taught method's world and robot."""
        place = Settings.of(**settings.model_dump(include=_OF_THE_WORLD))
        return cls(steering=steering, settings=place)

    def run(self) -> Result:
        """Measure on the episodes that the taught methods meet."""
        settings = self.settings.changed(seed=self.seed)
        episodes = {"episodes": self.test_episodes, "seed": self.seed, "split": self.split}
        evaluation = Evaluation.of(
            settings.worlds(), self.seed, settings=settings, cores=1, **episodes
        )
        if self.steering == "hand-set-lidar":
            from ahirl.studies.hand_set_lidar import HandSetLidar  # torch is slow to import

            score = evaluation.score(HandSetLidar(self.seed))
        elif self.steering == "hand-set":
            score = evaluation.hand_set_score()
        else:
            score = evaluation.straight_score()
        return {"curve": [{"labels": 0, "watched": 0} | score]}
