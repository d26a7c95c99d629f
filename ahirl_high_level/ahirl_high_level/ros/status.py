"""A director's state as a status, which is all that a viewer knows of it."""

import shlex
from pathlib import Path

from ahirl_core.words import counted
from ahirl_high_level.actions import Action, Ask, Finish, Idle, Steer, Wait
from ahirl_high_level.dagger import Dagger
from ahirl_high_level.director import Director
from ahirl_high_level.route_dagger import RouteDagger
from ahirl_msgs.msg import Status

_ENDINGS = {
    "": "",
    Status.SUCCESS: "{robot} reached the goal",
    Status.FALL: "{robot} fell, or ran into a wall",
    Status.TIMEOUT: "{robot} did not reach the goal in time",
    Status.SKIPPED: "skipped",
    Status.ACCEPTED: "the route was accepted",
}


def turn_of(director: Director, action: Action) -> str:
    """Return whose turn it is while an action is done."""
    by_routes = isinstance(director, RouteDagger)
    match action:
        case Ask():
            return Status.ASKING
        case Steer(by=by):
            return Status.WATCHING if by_routes else by.value
        case Wait() if director.running:
            return Status.LEARNING if by_routes else Status.POLICY
        case Idle():
            return Status.IDLE
        case Finish():
            return Status.FINISHED
    return Status.STARTING


def status_of(director: Director, turn: str, folder: Path) -> Status:
    """Return the status, but for its tick."""
    over = turn in (Status.FINISHED, Status.STOPPED)
    status = Status(
        turn=turn,
        labels=director.learner.answers,
        label_budget=-1,
        verbs=[] if over else sorted(director.verbs()),
        outcome=director.ending,
        ending=_ENDINGS[director.ending].format(robot=director.briefing.robot.noun).capitalize(),
        building=director.building,
        folder=str(folder),
    )
    if isinstance(director, Dagger):
        recent = director.recent()
        status.teaching, status.ask = True, director.settings.ask
        status.beta, status.settled = director.beta, director.settled
        status.label_budget = -1 if director.label_budget is None else director.label_budget
        status.recent_episodes, status.recent_successes = len(recent), sum(recent)
        status.advice = _advice(director, folder) if over else ""
    return status


def progress(status: Status) -> str:
    """Return one line for the log."""
    went = "were accepted with no click" if status.ask == "route" else "reached the goal"
    recent = f" ({status.recent_successes} of the last {status.recent_episodes} {went})"
    return counted(status.labels, "label") + recent * bool(status.recent_episodes)


def _advice(dagger: Dagger, folder: Path) -> str:
    run = shlex.quote(str(folder))
    look = f"ahirl {'report' if dagger.briefing.permanent else 'eval'} {run}"
    return (
        f"Every label is saved in {folder}. See what was learned with `{look}`, "
        f"try it with `ahirl drive {run}`, or go on with `ahirl teach {run}`."
    )
