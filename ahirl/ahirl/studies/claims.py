"""The paper's claims, each checked against what was measured."""

from collections.abc import Iterator

import numpy as np

from ahirl.studies import significance
from ahirl.studies.significance import Verdict
from ahirl.studies.starts import draw_starts
from ahirl.studies.study import Findings
from ahirl.studies.summary import Curves
from ahirl_core.arrays import Floats

APPROACHING = 0.55  # the paper's methods "approach" 60% success
EPISODES = 100  # that the paper taught
_THREE = ("dagger", "noise", "ensemble")

Claim = tuple[str, bool, Verdict, str]  # its words, whether the medians agree, a test, the figures


def findings(curves: dict[str, Curves]) -> Findings:
    """Judge the claims wherever all three methods ran, and draw the starts that were chosen."""
    sentences = []
    suffixes = [name.removeprefix(_THREE[0]) for name in curves if name.startswith(_THREE[0])]
    for suffix in suffixes:
        if all(name + suffix in curves for name in _THREE):
            where = {"": "", "-fixed": " on paper-fixed"}.get(suffix, f" on {suffix[1:]}")
            sentences += _judge([curves[name + suffix] for name in _THREE], where)
    starts = {name: each.results[0].get("starts", {}) for name, each in curves.items()}
    examples = {name: each["examples"] for name, each in starts.items() if each.get("examples")}
    return Findings(sentences, {"starts": draw_starts(examples)} if examples else {})


def _judge(three: list[Curves], where: str) -> list[str]:
    if (taught := min(each.median("watched")[-1] for each in three)) < EPISODES:
        return [
            f"The paper's claims are not judged{where}: it taught for {EPISODES} episodes, "
            f"and these runs for {taught:.0f}."
        ]
    claims = list(_claims(three))
    if all(verdict.p is None for _, _, verdict, _ in claims):
        return [f"The paper's claims are not judged{where}: too few seeds to test."]
    sentences = []
    for words, agrees, verdict, figures in claims:
        ruling = ("Holds" if agrees else "Does not hold") if verdict.significant else "Undecided"
        sentences.append(f"{ruling}{where}: {words} ({figures}; {verdict}).")
    return sentences


def _claims(three: list[Curves]) -> Iterator[Claim]:
    def listed(values: list[Floats], form: str) -> str:
        pairs = zip(_THREE, values, strict=True)
        return ", ".join(f"{name} {np.median(each):{form}}" for name, each in pairs)

    def lower(first: str, second: str, values: list[Floats]) -> tuple[bool, Verdict]:
        one, other = _THREE.index(first), _THREE.index(second)
        a, b = values[one], values[other]
        verdict = significance.between(three[one], three[other], a, b)
        return bool(np.median(a) < np.median(b)), verdict

    success, labels = ([each.final(name) for each in three] for name in ("success", "labels"))
    worst, rates = min(success, key=lambda each: float(np.median(each))), listed(success, ".1%")
    near = bool(np.median(worst) >= APPROACHING), significance.paired(worst, np.array(APPROACHING))
    yield "all three methods approach 60% success", *near, rates
    yield "Multi Policy does better than Pure DAgger", *lower("dagger", "ensemble", success), rates

    deviations = [np.abs(each - np.median(each)) for each in success]
    figures = f"median deviation of success: {listed(deviations, '.1%')}"
    steadier = lower("ensemble", "noise", deviations)
    yield "Multi Policy varies less than Noise Based", *steadier, figures

    figures = f"labels: {listed(labels, '.0f')}"
    yield "Multi Policy saves expert cost", *lower("ensemble", "dagger", labels), figures
    yield "Noise Based costs the expert more", *lower("dagger", "noise", labels), figures

    attempts = [each.metrics["attempts"] for each in three]
    first, last = (np.median(np.concatenate(attempts)[:, mark]) for mark in (0, -1))
    verdicts = (significance.paired(each[:, 0], each[:, -1]) for each in attempts)
    weakest = max(verdicts, key=lambda each: np.inf if each.p is None else each.p)
    yield "attempts fall with teaching", bool(last < first), weakest, f"{first:.0f} to {last:.0f}"

    cornered = [np.array([run["starts"]["cornered"] for run in each.results]) for each in three]
    figures = f"starts in corners: {listed(cornered, '.0%')}"
    for words, name in {"Noise Based": "noise", "Multi Policy": "ensemble"}.items():
        yield f"{words} favours corners", *lower("dagger", name, cornered), figures
