"""The status lines, and the words that both viewers use."""

from typing import NamedTuple

from ahirl_operator.scene import Playback, Scene

# What each turn is called while teaching, and in a replay.
TURNS = {
    "starting": ("Setting up the next episode", "setting up the next episode"),
    "asking": ("Your turn: click the floor, or drag or accept the proposal", "the operator's turn"),
    "operator": ("{Robot} follows your click", "{robot} follows a click"),
    "policy": ("The policy is steering; click to correct it", "the policy is steering"),
    "learning": ("Learning from your answer", "learning from an answer"),
    "watching": ("{Robot} drives the route; nothing is stored", "{robot} drives the route"),
    "idle": ("Click the floor to give {robot} a goal", "{robot} has no goal"),
    "ended": ("The episode is over", "the episode is over"),
    "finished": ("Finished", "the run was finished"),
    "stopped": ("The run has stopped", "the run was stopped"),
}
ROUTE_TURN = "Your turn: drag the route to where it should pass, or accept it"
SETTLED = "Further clicks have stopped helping; you can finish"
_OUTCOME_TONES = {"success": "good", "fall": "bad", "timeout": "bad"}


class Caption(NamedTuple):
    """One line. Its tone is plain, prompt, good or bad."""

    text: str
    tone: str = "plain"


class Captions(NamedTuple):
    """Facts hold for as long as they are shown, and notes fade. The newest note is last."""

    headline: Caption
    figures: Caption
    facts: list[Caption]
    notes: list[Caption]


def captions(scene: Scene) -> Captions:
    """Return whose turn it is, how the run is going, and what the operator was told."""
    progress = scene.progress
    facts = [Caption(SETTLED, "good")] if progress.settled and not scene.over else []
    facts += [Caption(progress.building)] if progress.building else []
    said = {fact.text.lower() for fact in facts}
    notes = [Caption(note.text, note.tone) for note in scene.notes if note.text.lower() not in said]
    if scene.over and progress.advice:
        notes = [Caption(progress.advice, "prompt")]
    return Captions(_headline(scene), Caption(_figures(scene)), facts, notes)


def farewell(scene: Scene) -> Captions:
    """Return what a page says once it has lost its server."""
    if scene.over:
        return captions(scene)
    progress, text = scene.progress, "This page comes back when the command is run again."
    if scene.live and progress.teaching and progress.folder:
        text = f"Every label is saved in {progress.folder}. {text}"
    headline = Caption(TURNS["stopped"][0] if scene.live else "The replay is closed", "bad")
    return Captions(headline, Caption(""), [], [Caption(text, "prompt")])


def _headline(scene: Scene) -> Caption:
    progress, turn = scene.progress, scene.progress.turn
    if scene.missing and not scene.over:
        nodes = "node" if len(scene.missing) == 1 else "nodes"
        return Caption(f"Waiting for the missing {' and '.join(scene.missing)} {nodes}", "bad")
    if scene.episode.task is None:
        return Caption("Waiting for the first episode")
    text = TURNS[turn][not scene.live].format(robot=scene.noun, Robot=scene.noun.capitalize())
    ending = progress.ending.rstrip(".") if turn in ("ended", "idle") else ""
    if not scene.live:
        state = scene.playback.state if scene.playback else ""
        title = {"paused": "Replay, paused", "ended": "End of the replay"}.get(state, "Replay")
        return Caption(f"{title}: {ending[:1].lower() + ending[1:] or text}")
    tone = "prompt" if turn in ("asking", "idle") else "bad" if turn == "stopped" else "plain"
    if scene.tool and not scene.over:
        aim = "set the goal" if scene.tool == "goal" else f"move {scene.noun} there"
        text, tone = f"Click the floor to {aim}", "prompt"
    elif ending:
        text = f"{ending}. {text}" if turn == "idle" else ending
        tone = _OUTCOME_TONES.get(progress.outcome, "plain")
    elif turn == "asking" and scene.by_routes:
        text = ROUTE_TURN
    elif turn == "idle" and progress.teaching:
        text = "Waiting for a route to ask about"
    elif turn == "policy" and not progress.teaching:
        text = "On the way to the goal"
    return Caption(f"Paused. {text}", "prompt") if scene.paused else Caption(text, tone)


def _figures(scene: Scene) -> str:
    if (progress := scene.episode.progress) is None:
        return ""
    budget = f" of {progress.label_budget}" if progress.label_budget >= 0 else ""
    unit = "label" if scene.by_routes else "click"  # an accept or a skip is one too
    count = f"{progress.labels}{budget} {unit}{'' if progress.labels == 1 and not budget else 's'}"
    parts = [count if progress.teaching else f"Taught with {count}"]
    if progress.recent_episodes and not scene.by_routes:
        recent = f"{progress.recent_successes} of the last {progress.recent_episodes}"
        parts.append(f"{recent} reached the goal")
    if progress.teaching and progress.beta < 1:
        parts.append(f"{progress.beta:.0%} of clicks are followed")
    if scene.playback:
        parts += [f"episode {scene.episode.number}", _time_in(scene.playback)]
    elif scene.speed != 1:
        parts.append(f"speed {scene.speed:g}x" if scene.speed else "flat out")
    return " | ".join(parts)


def _time_in(playback: Playback) -> str:
    times = playback.position, playback.duration
    return " of ".join(f"{int(time) // 60}:{int(time) % 60:02}" for time in times)
