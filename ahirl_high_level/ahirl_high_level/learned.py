"""What a policy has learned of a world, as people think of it."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from ahirl_core.arrays import Floats


class RuleKind(StrEnum):
    """How a part of the floor is treated."""

    AVOID = "avoid"  # costly in every direction
    LANE = "lane"  # cheap along some line, both ways
    ONE_WAY = "one_way"  # much cheaper one way than back


_NOUNS = {
    RuleKind.AVOID: ("area to avoid", "areas to avoid"),
    RuleKind.LANE: ("lane", "lanes"),
    RuleKind.ONE_WAY: ("one-way stretch", "one-way stretches"),
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Rule:
    """One joined part of the floor, in the map frame."""

    kind: RuleKind
    id: str  # the same while the area stays where it is
    text: str
    outline: Floats  # [corner, xy]
    triangles: Floats  # [triangle, corner, xy]: they fill the area, and leave its holes out
    arrows: Floats  # rows of x, y and yaw, which point the way that the robot may go
    sure: bool
    label_points: Floats  # [label, xy], for the newest labels behind it
    label_texts: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Learned:
    """The rules of one world."""

    rules: tuple[Rule, ...] = ()
    side: str = ""  # of a corridor to keep to: right, left or neither

    @property
    def listed(self) -> str:
        """What was learned, such as "2 lanes and to keep right"; empty for nothing."""
        counts = Counter(rule.kind for rule in self.rules)
        parts = [f"{n} {_NOUNS[kind][n > 1]}" for kind in RuleKind if (n := counts[kind])]
        parts += [f"to keep {self.side}"] if self.side else []
        return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))

    @property
    def summary(self) -> str:
        """One sentence."""
        return f"Learned {self.listed}." if self.listed else "No area, lane or side is learned yet."
