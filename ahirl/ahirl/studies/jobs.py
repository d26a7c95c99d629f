"""One method with one seed, measured as it learns. A job runs on one core."""

import math
import time
from abc import abstractmethod
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, Self

from ahirl.evaluation import Evaluation
from ahirl.studies.starts import describe_starts
from ahirl.teacher import Teacher
from ahirl_active.selector import Selector
from ahirl_core.mazes import Split
from ahirl_high_level.checkpoints import Checkpoints
from ahirl_high_level.learner import Learner
from ahirl_high_level.planner.policy import Planner
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.policy import Policy
from ahirl_high_level.run import Run
from ahirl_high_level.settings import Checked, Settings
from ahirl_high_level.vision.camera_sensor import CameraSensor, Conditions
from ahirl_low_level.controller import Controller

Result = dict[str, Any]  # plain JSON
_Taught = tuple[list[dict[str, float]], Learner]  # the curve so far, and its labels and policy

STAGES = (0.1, 0.2, 0.5, 0.75, 1.0)  # of a run's episodes
EARLY_SHARE = 6  # the stages before the last are tested on one episode in so many
QUICK_MARKS = (10, 15)  # the paper trains first at 10 episodes


class Job(Checked):
    """All that decides a result, but for the code."""

    method: str = ""
    seed: int = 0
    test_episodes: int = 300
    split: Split = "test"

    @abstractmethod
    def run(self) -> Result:
        """Return a `curve`, with a point for each mark, and what else was seen."""

    def quick(self) -> Self:
        """Return a job that only shows that this one runs."""
        return self

    def shared_start(self) -> "Job":
        """Return the beginning that this job may share with others, or else the job."""
        return self

    def but(self, **fields: Any) -> Self:
        """Return the job with some fields replaced."""
        return self.model_copy(update=fields)

    def _episodes(self, last: bool) -> int:
        return self.test_episodes if last else math.ceil(self.test_episodes / EARLY_SHARE)

    def _evaluation(
        self, settings: Settings, controller: Controller, camera: CameraSensor, last: bool
    ) -> Evaluation:
        return Evaluation.of(
            settings.worlds(),
            settings.seed,
            settings=settings,
            split=self.split,
            controller=controller,
            camera=camera,
            episodes=self._episodes(last),
            seed=settings.seed,
            cores=1,
        )


class Teaching(Job):
    """A scripted operator teaches. The policy is measured after so many labels or episodes."""

    marks: tuple[int, ...]
    unit: Literal["labels", "episodes"] = "labels"
    settings: Settings = Settings()
    operator: str = "scripted"
    conditions: Conditions = Conditions()  # of the camera, in tests only
    own_controller: bool = False  # trained first, and counted in the CPU time and the steps

    def quick(self) -> Self:
        """Stop early, with a warm-up to match."""
        settings = self.settings.changed(warmup=min(self.settings.warmup, QUICK_MARKS[0]))
        return self.but(marks=QUICK_MARKS, settings=settings)

    def with_settings(self, **values: Any) -> Self:
        """Return the job with another method, after checking that it can run."""
        settings = self.settings.changed(**values)
        POLICIES.check(settings.policy)
        Selector(settings)
        return self.but(settings=settings)

    def shared_start(self) -> Job:
        """Return the warm-up, if it ends at a mark: selectors differ only after it."""
        warmup = self.settings.warmup
        if self.unit != "episodes" or warmup not in self.marks[:-1] or self.own_controller:
            return self
        marks, settings = self.marks[: self.marks.index(warmup) + 1], self.settings
        return self.but(method="", marks=marks, settings=settings.changed(start="random"))

    def run(self) -> Result:
        """Teach and measure."""
        shared = self.shared_start()
        curve, learner = self._teach(
            None if shared is self else _warmed_up(shared.model_dump_json())
        )
        starts = describe_starts(self.settings, learner.labels, learner.store.episodes())
        return {"curve": curve, "starts": starts}

    def _teach(self, begun: _Taught | None = None, *, whole: bool = True) -> _Taught:
        """Go on from what was `begun`. A job that is not `whole` is only the start of others."""
        settings = self.settings.changed(seed=self.seed)
        controller, steps, seconds = self._controller()
        curve, learner = (list(begun[0]), begun[1].branch()) if begun else ([], None)
        teacher = Teacher(
            operator=self.operator, controller=controller, learner=learner, **settings.model_dump()
        )
        camera = CameraSensor.of(settings, self.conditions)
        early, final = (
            self._evaluation(settings, controller, camera, last) for last in (False, True)
        )
        for mark in self.marks[len(curve) :]:
            began = time.process_time()
            policy = teacher.teach(**{self.unit: mark})
            seconds += time.process_time() - began
            evaluation = (
                final if self.unit == "labels" or (whole and mark == self.marks[-1]) else early
            )
            spent = _spent(teacher.learner.answers, teacher.dagger.dealt)
            if self.own_controller:  # elsewhere a time would be all that differs between reruns
                spent |= {"steps": steps + teacher.steps, "seconds": seconds}
            curve.append(spent | evaluation.score(policy) | _intervals_held(policy, evaluation))
        teacher.close()
        return curve, teacher.learner

    def _controller(self) -> tuple[Controller, int, float]:
        """Return the controller, and the steps and CPU seconds spent on training it."""
        if not self.own_controller:
            return Controller.load(robot=self.settings.robot_description()), 0, 0.0
        from ahirl_low_level.training import Training, TrainingSettings  # torch is slow to import

        began, training = time.process_time(), Training(TrainingSettings(seed=self.seed))
        steps = training.settings.ants * sum(1 for _ in training.steps())
        return training.controller(), steps, time.process_time() - began


class Reviewing(Job):
    """A run that someone taught is measured as it stood at each stage."""

    folder: Path

    def run(self) -> Result:
        """Fit and measure, changing nothing in the run."""
        with Run.read(self.folder) as run:
            settings, labels, episodes = run.settings, run.store.labels(), run.store.episodes()
        deals = [each.number for each in episodes if each.dealt]
        controller = Controller.load(robot=settings.robot_description())
        camera, fits = CameraSensor.of(settings), Checkpoints(settings)
        early, final = (
            self._evaluation(settings, controller, camera, last) for last in (False, True)
        )
        curve = []
        for stage in STAGES:
            watched, known = round(stage * len(deals)), round(stage * len(labels))
            if stage < 1 and watched < len(deals):  # imported labels come with no episodes
                later = (n for n, each in enumerate(labels) if each.episode >= deals[watched])
                known = next(later, len(labels))
            evaluation = early if stage < 1 else final
            curve.append(_spent(known, watched) | evaluation.score(fits.fit(labels[:known])))
        operators = sorted({label.operator for label in labels})
        starts = describe_starts(settings, labels, episodes)
        return {"curve": curve, "starts": starts, "operators": operators}


class Baseline(Job):
    """HAC or HIRO learns from scratch."""

    name: str
    steps: int | None = None

    def quick(self) -> Self:
        """Train for a moment."""
        return self.but(steps=100)

    def run(self) -> Result:
        """Train and measure."""
        from ahirl.baselines.training import BaselineTraining  # torch is slow to import

        training, curve = BaselineTraining(self.name, self.seed, self.steps), []
        for stage in STAGES:
            spent = training.train(round(stage * training.settings.steps))
            curve.append(spent | training.score(self._episodes(last=stage == 1)))
        return {"curve": curve}


@lru_cache(maxsize=1)
def _warmed_up(job: str) -> _Taught:
    return Teaching.parse(job)._teach(whole=False)


def _intervals_held(policy: Policy, evaluation: Evaluation) -> dict[str, float]:
    """Return the share of the floor types met whose 90% interval holds the operator's cost."""
    if not (evaluation.judge and isinstance(policy, Planner) and policy.floor_costs()):
        return {}
    true, learned = evaluation.judge.multipliers, policy.floor_costs()
    held = [low <= true[name] <= high for name, (_, low, high) in learned.items()]
    return {"held": sum(held) / len(held)}


def _spent(labels: int, watched: int) -> dict[str, float]:
    return {"labels": labels, "watched": watched, "labels_per_episode": labels / max(watched, 1)}
