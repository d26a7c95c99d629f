"""The names of what a study measures, and how each is shown."""

TITLES = {
    "labels": "Labels",
    "watched": "Episodes watched",
    "labels_per_episode": "Labels per episode",
    "steps": "Steps",
    "seconds": "CPU seconds",
    "episodes": "Test episodes",
    "routes": "Test routes",
    "success": "Success",
    "falls": "Falls",
    "timeouts": "Timeouts",
    "clean": "Clean routes",
    "kept_side": "Side kept",
    "reused": "Old area used again",
    "excess_cost": "Excess cost",
    "held": "Intervals that hold",
    "attempts": "Attempts",
    "path_length": "Path, m",
    "shortest_length": "Shortest route, m",
}
SHARES = ("success", "falls", "timeouts", "clean", "kept_side", "reused", "excess_cost", "held")
LOWER_IS_BETTER = ("falls", "timeouts", "excess_cost")


def shown(name: str, value: float) -> str:
    """Format a metric's value."""
    fine = name.endswith(("_per_episode", "_length"))
    return format(value, ".1%" if name in SHARES else ".1f" if fine else ",.0f")
