"""What was learned as a message, and back."""

from typing import Any

from ahirl_core.errors import InputError
from ahirl_core.ros import convert
from ahirl_high_level.learned import Learned, Rule, RuleKind
from ahirl_msgs import msg


def to_learned(learned: Learned, tick: msg.Tick, labels: int) -> msg.Learned:
    """Make the message."""
    rules = [
        msg.Rule(
            kind=rule.kind.value,
            id=rule.id,
            text=rule.text,
            outline=convert.sequence(rule.outline),
            triangles=convert.sequence(rule.triangles, "f"),
            arrows=convert.sequence(rule.arrows, "f"),
            sure=rule.sure,
            label_points=convert.sequence(rule.label_points),
            label_texts=list(rule.label_texts),
        )
        for rule in learned.rules
    ]
    return msg.Learned(
        tick=tick, labels=labels, rules=rules, side=learned.side, summary=learned.summary
    )


def learned_of(message: Any) -> Learned:
    """Read the message, or refuse it."""
    return Learned(tuple(map(_rule_of, message.rules)), message.side)


def _rule_of(message: Any) -> Rule:
    if message.kind not in tuple(RuleKind):
        raise InputError(f"unknown rule {message.kind!r:.40}; choose from {', '.join(RuleKind)}")
    if len(message.label_points) != 2 * len(message.label_texts):
        raise InputError("a rule needs an x, a y and a line for each label")
    return Rule(
        kind=RuleKind(message.kind),
        id=message.id,
        text=message.text,
        outline=convert.rows(message.outline, "an outline"),
        triangles=convert.rows(message.triangles, "a triangle", 6).reshape(-1, 3, 2),
        arrows=convert.rows(message.arrows, "an arrow", 3),
        sure=message.sure,
        label_points=convert.rows(message.label_points, "a label's place"),
        label_texts=tuple(message.label_texts),
    )
