"""The status lines, and the words that both viewers use."""

from typing import NamedTuple

from ahirl_operator.scene import Scene

TURNS = {
    "starting": "Setting up the next episode",
    "asking": "Your turn: click the floor, or drag or accept the proposal",
    "operator": "The ant follows your click",
    "policy": "The policy is steering; click to correct it",
    "idle": "Click the floor to give the ant a goal",
    "finished": "Finished",
}
_REPLAYED = {
    "asking": "the operator's turn",
    "operator": "the ant follows a click",
    "policy": "the policy is steering",
    "idle": "the ant has no goal",
}
SPEEDS = {"0.5x": 0.5, "1x": 1.0, "2x": 2.0, "4x": 4.0, "15x": 15.0, "Flat out": 0.0}
SETTLED = "Further clicks have stopped helping; you can finish"


class Caption(NamedTuple):
    """One line. Its tone is plain, prompt, good or bad."""

    text: str
    tone: str = "plain"


def captions(scene: Scene) -> list[Caption]:
    """Return whose turn it is, how the run is going, and what the operator was told."""
    lines = [_headline(scene), Caption(_figures(scene))]
    notes = [Caption(note.text, "bad" if note.refused else "good") for note in scene.notes]
    if scene.progress.settled:
        lines.append(Caption(SETTLED, "good"))
        notes = [note for note in notes if note.text.lower() != SETTLED.lower()]
    return lines + notes


def _headline(scene: Scene) -> Caption:
    turn = scene.progress.turn
    if scene.missing and turn != "finished":
        nodes = "node" if len(scene.missing) == 1 else "nodes"
        return Caption(f"Waiting for the missing {' and '.join(scene.missing)} {nodes}", "bad")
    if scene.episode.task is None:
        return Caption("Waiting for the first episode")
    if not scene.live:
        return Caption(f"Replay: {_REPLAYED.get(turn, TURNS[turn].lower())}")
    text = TURNS[turn]
    if turn == "policy" and not scene.progress.teaching:
        text = "Walking to the goal"
    return Caption(
        f"Paused. {text}" if scene.paused else text,
        "prompt" if scene.paused or turn in ("asking", "idle") else "plain",
    )


def _figures(scene: Scene) -> str:
    progress = scene.progress
    budget = f" of {progress.label_budget}" if progress.label_budget >= 0 else ""
    clicks = f"{progress.labels}{budget} click{'' if progress.labels == 1 and not budget else 's'}"
    parts = [clicks if progress.teaching else f"Taught with {clicks}"]
    if progress.recent_episodes:
        recent = f"{progress.recent_successes} of the last {progress.recent_episodes}"
        parts.append(f"{recent} reached the goal")
    if progress.teaching and progress.beta < 1:
        parts.append(f"{progress.beta:.0%} of clicks are followed")
    if scene.speed != 1:
        parts.append(f"speed {scene.speed:g}x" if scene.speed else "flat out")
    return " | ".join(parts)
