"""The paper's claims, each checked against what was measured."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy import stats

from ahirl.studies.starts import draw_starts
from ahirl.studies.study import Findings
from ahirl.studies.summary import Curves, final_success
from ahirl_core.arrays import Floats

SIGNIFICANT = 0.05
PUBLISHED = 0.6
APPROACHING = 0.05  # under the published rate
_THREE = ("dagger", "noise", "ensemble")


def world_of(method: str) -> str:
    """Return the world that a method's name stands for."""
    if "@" in method:
        return method.partition("@")[2]
    return "paper-fixed" if method.endswith("-fixed") else "paper"


def findings(curves: dict[str, Curves]) -> Findings:
    """Compare the methods of each world, and draw the starts that they chose."""
    sentences = []
    for world in dict.fromkeys(map(world_of, curves)):
        here = {name: each for name, each in curves.items() if world_of(name) == world}
        short = {name.partition("@")[0].removesuffix("-fixed"): c for name, c in here.items()}
        said = [*_claims(short), *_differences(short)]
        sentences += [*final_success(here), *(f"On {world}: {each}" for each in said)]
    examples = {name: each.results[0]["starts"]["examples"] for name, each in curves.items()}
    examples = {name: shown for name, shown in examples.items() if shown}
    return Findings(sentences, {"starts": draw_starts(examples)} if examples else {})


def chance(first: Curves, second: Curves, a: Floats, b: Floats) -> float:
    """Return the p-value of a difference, by ranks. Runs pair up if they share their seeds."""
    if first.seeds == second.seeds and len(set(first.seeds)) == len(a):
        return float(stats.wilcoxon(a, b).pvalue) if (a != b).any() else 1.0
    return float(stats.mannwhitneyu(a, b).pvalue)


def _differences(curves: dict[str, Curves]) -> Iterator[str]:
    for (one, first), (other, second) in combinations(curves.items(), 2):
        a, b = first.final("success"), second.final("success")
        p = chance(first, second, a, b)
        yield (
            f"{other} differs from {one} by {100 * (np.median(b) - np.median(a)):+.1f} points of "
            f"success, which is {'beyond' if p < SIGNIFICANT else 'within'} noise (p = {p:.2g})."
        )


def _claims(curves: dict[str, Curves]) -> Iterator[str]:
    if not all(name in curves for name in _THREE):
        return
    dagger, noise, ensemble = three = [curves[name] for name in _THREE]

    def listed(values: list[Floats], form: str) -> str:
        pairs = zip(_THREE, values, strict=True)
        return ", ".join(f"{name} {np.median(each):{form}}" for name, each in pairs)

    def lower(first: Curves, second: Curves, values: list[Floats]) -> tuple[bool, float]:
        a, b = (values[three.index(each)] for each in (first, second))
        return bool(np.median(a) < np.median(b)), chance(first, second, a, b)

    success, labels = ([each.final(name) for each in three] for name in ("success", "labels"))
    near = all(np.median(each) >= PUBLISHED - APPROACHING for each in success)
    yield _claim("all three methods approach 60% success", (near, 0.0), listed(success, ".1%"))
    yield _claim(
        "Multi Policy does better than Pure DAgger",
        lower(dagger, ensemble, success),
        listed(success, ".1%"),
    )
    deviations = [np.abs(each - np.median(each)) for each in success]
    yield _claim(
        "Multi Policy varies less than Noise Based",
        lower(ensemble, noise, deviations),
        f"median deviation of success: {listed(deviations, '.1%')}",
    )
    for claim, pair in {
        "Multi Policy saves expert cost": (ensemble, dagger),
        "Noise Based costs the expert more": (dagger, noise),
    }.items():
        yield _claim(claim, lower(*pair, labels), f"labels: {listed(labels, '.0f')}")
    first, last = (
        np.median([c.metrics["attempts"][:, n] for c in three], axis=None) for n in (0, -1)
    )
    p = max(chance(c, c, c.metrics["attempts"][:, 0], c.final("attempts")) for c in three)
    yield _claim(
        "attempts fall with teaching", (bool(last < first), p), f"{first:.0f} to {last:.0f}"
    )
    cornered = [np.array([run["starts"]["cornered"] for run in each.results]) for each in three]
    for name, each in {"Noise Based": noise, "Multi Policy": ensemble}.items():
        evidence = f"starts in corners: {listed(cornered, '.0%')}"
        yield _claim(f"{name} favours corners", lower(dagger, each, cornered), evidence)


def _claim(claim: str, test: tuple[bool, float], evidence: str) -> str:
    agrees, p = test
    verdict = "is within noise" if p >= SIGNIFICANT else "holds" if agrees else "does not hold"
    return f"the claim that {claim} {verdict} ({evidence}{f'; p = {p:.2g}' if p else ''})."
