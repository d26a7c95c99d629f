"""The studies: which methods each compares, and what it concludes from their measurements."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ahirl.studies import vision
from ahirl.studies.jobs import Job
from ahirl.studies.summary import Curves
from ahirl_high_level.settings import Settings
from ahirl_high_level.vision.eye import Conditions
from ahirl_sim.camera import Lighting


class Method(NamedTuple):
    """What is not named is the default."""

    marks: tuple[int, ...]
    settings: dict[str, Any]
    operator: str = "scripted"
    conditions: Conditions = Conditions()  # of the camera, in tests only


@dataclass(frozen=True, kw_only=True)
class Study:
    """A panel is the metric along x and the one along y."""

    title: str
    about: str
    methods: dict[str, Method]
    panels: tuple[tuple[str, str], ...]
    findings: Callable[[dict[str, Curves], Path], list[str]]  # may add pictures to the folder
    pictures: tuple[str, ...] = ()

    def jobs(self, *, seeds: int, episodes: int, quick: bool) -> list[Job]:
        """Return a job for each method and seed. A quick study stops at the second mark."""
        return [
            Job(
                method=name,
                settings=Settings.of(seed=seed, **method.settings),
                operator=method.operator,
                conditions=method.conditions,
                marks=method.marks[:2] if quick else method.marks,
                test_episodes=episodes,
            )
            for seed in range(seeds)
            for name, method in self.methods.items()
        ]


def _clicks_findings(curves: dict[str, Curves], _: Path) -> list[str]:
    return [
        f"{name}: median success {each.median('success')[-1]:.1%} from "
        f"{each.median('labels')[-1]:.0f} labels, and {each.metrics['success'][:, -1].min():.1%} "
        "for the worst seed."
        for name, each in curves.items()
    ]


def _active_findings(curves: dict[str, Curves], _: Path) -> list[str]:
    findings, needed = [], {}
    for name, each in curves.items():
        if (labels := each.first_under(0.1, "excess_cost")) is None:
            most = each.median("labels")[-1]
            findings.append(f"{name} does not reach 10% excess cost within {most:.0f} labels.")
            continue
        needed[name], watched = labels, each.first_under(0.1, "excess_cost", "watched")
        findings.append(
            f"{name} reaches 10% excess cost at {labels:.0f} labels and {watched:.0f} episodes."
        )
    for suffix in ("", "-sloppy"):
        ours, plain = f"default{suffix}", f"random-always{suffix}"
        if ours in needed and plain in needed:
            findings.append(f"{ours} needs {needed[ours] / needed[plain]:.0%} of {plain}'s labels.")
    return findings


_FEW, _MANY = (10, 20, 30, 40, 60), (20, 40, 60, 100, 160, 240)


def _on_floors(start: str, ask: str, operator: str = "scripted") -> Method:
    marks = _MANY if ask == "always" else _FEW
    return Method(marks, {"world": "floors", "start": start, "ask": ask}, operator)


_UPSIDE_DOWN = Conditions(upside_down=True)
_DUSK = Conditions(
    lighting=Lighting(ambient=(0.3, 0.27, 0.22), lamp=(0.7, 0.65, 0.5), spot=(0.3, 0.3)), noise=0.1
)


def _by_network(policy: str, **fields: Any) -> Method:
    return Method((100,), {"policy": policy, "start": "random", "ask": "always"}, **fields)


STUDIES = {
    "clicks": Study(
        title="Success against clicks",
        about="The default method on unseen mazes. The random operator is a control.",
        methods={
            "rooms": Method((0, 10, 30, 100, 300), {}),
            "paper": Method((10, 30, 300), {"world": "paper"}),
            "rooms-sloppy": Method((30, 100), {}, "sloppy"),
            "rooms-random": Method((100,), {}, "random"),
        },
        panels=(("labels", "success"), ("labels", "falls")),
        findings=_clicks_findings,
    ),
    "active": Study(
        title="Active learning on floors",
        about=(
            "Each selector with each way of asking, named START-ASK; the default is "
            "regret-unsure. All refit the planner after every label. The noise selector is left "
            "out: it perturbs velocities, which the planner ignores."
        ),
        methods={
            "default": _on_floors("regret", "unsure"),
            "ensemble-unsure": _on_floors("ensemble", "unsure"),
            "random-unsure": _on_floors("random", "unsure"),
            "regret-always": _on_floors("regret", "always"),
            "ensemble-always": _on_floors("ensemble", "always"),
            "random-always": _on_floors("random", "always"),
            "default-sloppy": _on_floors("regret", "unsure", "sloppy"),
            "random-always-sloppy": _on_floors("random", "always", "sloppy"),
        },
        panels=(("labels", "excess_cost"), ("watched", "excess_cost"), ("labels", "success")),
        findings=_active_findings,
    ),
    "vision": Study(
        title="Ways of seeing",
        about=(
            "Policies at equal labels, on unseen rooms. mlp has no vision and planner has the map. "
            "The three networks are taught by plain DAgger, and the two planners actively. The "
            "dusk and upside-down methods are taught on clean pictures and tested on spoiled ones: "
            "dusk has a warm lamp over one corner, and pixel noise of 10% of the full range."
        ),
        methods={
            "mlp": _by_network("mlp"),
            "embedding": _by_network("embedding"),
            "cnn": _by_network("cnn"),
            "camera": Method((10, 100), {"policy": "camera"}),
            "planner": Method((10, 100), {}),
            "camera-dusk": Method((100,), {"policy": "camera"}, conditions=_DUSK),
            "embedding-upside-down": _by_network("embedding", conditions=_UPSIDE_DOWN),
            "camera-upside-down": Method((100,), {"policy": "camera"}, conditions=_UPSIDE_DOWN),
            "camera-floors": Method((60, 150), {"policy": "camera", "world": "floors"}),
        },
        panels=(("labels", "success"), ("labels", "falls")),
        findings=vision.findings,
        pictures=("reconstructions.png",),
    ),
}
