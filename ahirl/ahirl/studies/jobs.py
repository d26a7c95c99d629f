"""One method taught by one seeded operator, and measured as it learns."""

import hashlib
import time
from typing import Any

from threadpoolctl import threadpool_limits

from ahirl.evaluation import Exam
from ahirl.offline import Lesson
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.settings import Checked, Settings
from ahirl_high_level.vision.eye import Conditions, Eye
from ahirl_low_level.controller import SHIPPED, Controller
from ahirl_operator.scripted import ScriptedOperator

Result = dict[str, Any]  # plain JSON


class Job(Checked):
    """All that decides a result."""

    method: str
    settings: Settings
    operator: str = "scripted"
    conditions: Conditions
    marks: tuple[int, ...]  # the policy is measured after so many labels
    test_episodes: int

    @property
    def key(self) -> str:
        """Name the job's result, so that one of another policy or controller is never reused."""
        text = f"{self.model_dump_json()} {POLICIES[self.settings.policy].version}"
        return hashlib.sha256(text.encode() + SHIPPED.read_bytes()).hexdigest()[:16]


def run_job(job: Job) -> Result:
    """Teach and measure, on one core."""
    threadpool_limits(1)
    settings, controller = job.settings, Controller.load()
    lesson = Lesson(settings, ScriptedOperator(job.operator, settings.seed), controller)
    exam = Exam.of(
        lesson.worlds,
        settings.seed,
        controller=controller,
        eye=Eye.of(settings, job.conditions),
        episodes=job.test_episodes,
        seed=settings.seed,
        threads=1,
    )
    curve, seconds = [], 0.0
    for mark in job.marks:
        began = time.perf_counter()
        policy = lesson.teach(labels=mark)
        seconds += time.perf_counter() - began
        spent = {"labels": len(lesson.learner.labels), "watched": lesson.dagger.dealt}
        curve.append(spent | {"seconds": seconds} | exam.score(policy))
    lesson.learner.close()
    return {"method": job.method, "seed": settings.seed, "curve": curve}
