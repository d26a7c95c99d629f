"""What the operator may choose now: the page's buttons and keys, and RViz's menu."""

from typing import NamedTuple

from ahirl_operator.scene import Playback, Scene

SPEEDS = {"0.5x": 0.5, "1x": 1.0, "2x": 2.0, "4x": 4.0, "15x": 15.0, "Flat out": 0.0}
JUMP = 5.0  # s by which a replay goes back or on
EPISODES_LISTED = 30
BUTTONS, TOOLS, SPEED, EPISODES = "", "Next click", "Speed", "Go to episode"
RULES, SELECTION = "What was learned", "Selected area"


class Action(NamedTuple):
    """Its name is a verb, and perhaps a space and what the verb applies to."""

    name: str
    title: str
    key: str = ""  # on the page, as `KeyboardEvent.key` has it
    group: str = BUTTONS
    enabled: bool = True
    chosen: bool | None = None  # None for what is not a choice among others, or a switch


def offered(scene: Scene) -> list[Action]:
    """Return the actions of this kind of run. They keep their places as they come into use."""
    if scene.episode.task is None:
        return []
    if scene.live:
        actions = _live(scene)
        if scene.over or "policy" in scene.missing:
            actions = [action._replace(enabled=False) for action in actions]
    else:
        actions = _replay(scene.playback) if scene.playback else []
    for number, rule in enumerate(scene.learned.rules, start=1):
        title, chosen = f"{number}. {rule.text}", rule.id == scene.selected
        actions.append(Action(f"select {rule.id}", title, group=RULES, chosen=chosen))
    if scene.rule and scene.live and "forget" in scene.progress.verbs:
        actions.append(Action(f"forget {scene.selected}", "Forget this area", group=SELECTION))
    return actions


def _live(scene: Scene) -> list[Action]:
    progress, by_routes = scene.progress, scene.by_routes
    verbs = []
    if progress.teaching:
        verbs += [("accept", "Accept", "y"), ("undo", "Undo", "u"), ("redo", "Redo", "r")]
    verbs.insert(1, ("skip", "Skip" if by_routes else "Skip episode", "s"))
    if by_routes:
        verbs.append(("swap", "Swap ends", "x"))
    if by_routes and scene.simulated:
        watching = progress.turn == "watching"
        verbs.append(
            ("stop", "Stop driving", "w") if watching else ("watch", "Watch it drive", "w")
        )
    actions = [Action(*verb, enabled=verb[0] in progress.verbs) for verb in verbs]
    if scene.simulated:
        actions += [Action("pause", "Pause", "p", chosen=scene.paused), *_speeds(scene.speed)]
    actions.append(Action("finish", "Finish"))

    usual = "" if progress.teaching else "goal"
    tools = {"": "teaches"} if progress.teaching else {}
    tools |= {"goal": "sets the goal", "start": f"moves {scene.noun}"}
    return actions + [
        Action(f"tool {tool}", title, group=TOOLS, chosen=tool == (scene.tool or usual))
        for tool, title in tools.items()
    ]


def _replay(playback: Playback) -> list[Action]:
    if playback.state == "playing":
        actions = [Action("pause", "Pause", "p")]
    else:
        actions = [Action("play", "Play again" if playback.state == "ended" else "Play", "p")]
    actions.append(Action("finish", "Finish"))
    for name, title, key in (
        ("back", f"Back {JUMP:g} s", "ArrowLeft"),
        ("on", f"On {JUMP:g} s", "ArrowRight"),
        ("previous click", "Previous click", ","),
        ("next click", "Next click", "."),
        ("previous episode", "Previous episode", "["),
        ("next episode", "Next episode", "]"),
    ):
        enabled = destination(playback, name) is not None
        actions.append(Action(f"jump {name}", title, key, enabled=enabled))
    listed = playback.episodes[:: len(playback.episodes) // (EPISODES_LISTED + 1) + 1]
    actions += [Action(f"episode {each}", f"Episode {each}", group=EPISODES) for each in listed]
    return actions + _speeds(playback.rate)


def destination(playback: Playback, jump: str) -> float | None:
    """Return the time to which a jump leads, or None if there is nothing that way."""
    now, slack = playback.position, 1e-3
    if jump == "back":
        return max(0.0, now - JUMP) if now > 0 else None
    if jump == "on":
        return min(playback.duration, now + JUMP) if now < playback.duration else None
    times = playback.label_times if jump.endswith("click") else playback.episode_times
    if jump.startswith("next"):
        return min((time for time in times if time > now + slack), default=None)
    if playback.state == "playing":  # else each press would go back to the same place
        slack = playback.rate or 1.0
    return max((time for time in times if time < now - slack), default=None)


def _speeds(now: float) -> list[Action]:
    return [
        Action(f"speed {speed:g}", title, group=SPEED, chosen=speed == now)
        for title, speed in SPEEDS.items()
    ]
