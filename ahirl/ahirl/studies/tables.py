"""A table of methods on one world: what each is given, how it ended, and which did best."""

from dataclasses import dataclass
from functools import cached_property

from ahirl.studies import significance
from ahirl.studies.jobs import Job
from ahirl.studies.metrics import LOWER_IS_BETTER, TITLES, shown
from ahirl.studies.no_clicks import NoClicks
from ahirl.studies.study import Study, settings_of
from ahirl.studies.summary import Curves

_SCAN = "a scan, its trail and the goal"
GIVEN = {
    "planner": "the map and a search",
    "camera": "a picture and a search",
    "lidar": _SCAN,
    "cnn": "a picture, its trail and the goal",
    "embedding": "64 values of a picture, its state and the goal",
    "mlp": "its state and the goal",
    "straight": "the goal",
    "hand-set": "the map, a search and a hand-set cost",
    "hand-set-lidar": f"{_SCAN}, with hand-set weights",
}


@dataclass(frozen=True, eq=False)
class Table:
    """Methods are ranked by the median of `metric` at their last marks, and then by labels."""

    title: str
    metric: str
    curves: dict[str, Curves]
    jobs: dict[str, Job]

    @classmethod
    def all_of(cls, study: Study, curves: dict[str, Curves]) -> list["Table"]:
        """Sort a study's results into its tables."""
        tables = []
        for title, names in study.tables().items():
            here = {name: curves[name] for name in names}
            ranking = (y for _, y in study.panels if all(y in c.metrics for c in here.values()))
            tables.append(cls(title, next(ranking, "success"), here, study.methods))
        return tables

    def given(self, name: str) -> str:
        """Say what a method steers by. Nothing is known of a plugin's."""
        if isinstance(job := self.jobs[name], NoClicks):
            return GIVEN[job.steering]
        settings = settings_of(job)
        return GIVEN.get(settings.policy, "") if settings else "its state, the goal and a reward"

    def is_taught(self, name: str) -> bool:
        """Tell whether a method learns at all."""
        return not isinstance(self.jobs[name], NoClicks)

    @property
    def has_curves(self) -> bool:
        """Whether some method was measured more than once."""
        return any(each.metrics["labels"].shape[1] > 1 for each in self.curves.values())

    @cached_property
    def ranked(self) -> list[str]:
        """The methods, best first."""
        sign = 1 if self.metric in LOWER_IS_BETTER else -1
        return sorted(self.curves, key=lambda n: (sign * self._end(n), self._end(n, "labels")))

    @property
    def winner(self) -> str:
        """The best of the methods that learn."""
        return next(filter(self.is_taught, self.ranked))

    def against_winner(self, name: str) -> significance.Verdict:
        """Test a method's difference from the winner."""
        first, second = self.curves[self.winner], self.curves[name]
        finals = first.final(self.metric), second.final(self.metric)
        return significance.between(first, second, *finals)

    def result(self) -> str:
        """Name the winner, the next best, and the best that needs no clicks."""
        winner, rivals = self.winner, [name for name in self.ranked if name != self.winner]
        second = next(filter(self.is_taught, rivals), None)
        untaught = next((name for name in rivals if not self.is_taught(name)), None)
        labels, metric = self._end(winner, "labels"), TITLES[self.metric].lower()
        verb = "has" if second is None else "does best, with"
        if second and self._end(second) == self._end(winner):
            verb = "shares the lead, with"
        text = f"{winner} {verb} {self._shown(winner)} {metric} from {labels:,.0f} labels"
        if second:
            text += f"; {second} has {self._shown(second)} ({self.against_winner(second)})"
        if untaught:
            text += f"; with no clicks, {untaught} has {self._shown(untaught)}"
        return f"On {self.title}, {text}."

    def _end(self, name: str, metric: str = "") -> float:
        return float(self.curves[name].median(metric or self.metric)[-1])

    def _shown(self, name: str) -> str:
        return shown(self.metric, self._end(name))
