"""`ahirl study vision`."""

from collections.abc import Iterator

import numpy as np
import torch
from matplotlib.figure import Figure

from ahirl.studies import significance
from ahirl.studies.jobs import Teaching
from ahirl.studies.study import Findings, Study
from ahirl.studies.summary import Curves
from ahirl_high_level.settings import Settings
from ahirl_high_level.vision.autoencoders import PaperAutoencoder, SpatialAutoencoder, as_bytes
from ahirl_high_level.vision.camera_sensor import Conditions
from ahirl_high_level.vision.training import reconstruction_error, take_pictures
from ahirl_sim.camera import Lighting

PICTURES = 300
SAMPLES = 8
_CHANGES = {
    "Giving mlp the paper's embedding": ("mlp", "embedding"),
    **{
        f"Turning {name}'s picture upside down": (name, f"{name}-upside-down")
        for name in ("embedding", "cnn", "camera")
    },
}


def _findings(curves: dict[str, Curves]) -> Findings:
    """Draw sample reconstructions, and say how each way of seeing does."""
    pictures = take_pictures(PICTURES, 0, "test")
    paper, spatial = PaperAutoencoder.load(), SpatialAutoencoder.load()
    figure = _draw({"picture": pictures, "paper": paper(pictures), "spatial": spatial(pictures)})
    errors = [reconstruction_error(model, pictures) for model in (paper, spatial)]
    sizes = [model.encoder(pictures[:1]).numel() for model in (paper, spatial)]
    average = float((pictures - take_pictures(PICTURES, 0, "teach").mean(dim=0)).square().mean())

    sentences = [
        *_effects(curves),
        f"The paper's {sizes[0]} latent values reconstruct unseen mazes with a mean squared error "
        f"of {errors[0]:.4f}, where the average picture has {average:.4f}: they keep "
        f"{1 - errors[0] / average:.0%} of what sets one maze apart from another.",
        f"The spatial autoencoder's {sizes[1]} values keep {1 - errors[1] / average:.0%}, with an "
        f"error of {errors[1]:.4f}, {errors[1] / errors[0]:.0%} of the paper's.",
    ]
    return Findings(sentences, {"reconstructions": figure})


def _effects(curves: dict[str, Curves]) -> Iterator[str]:
    for change, (without, changed) in _CHANGES.items():
        if without in curves and changed in curves:
            a, b = curves[without].final("success"), curves[changed].final("success")
            verdict = significance.between(curves[without], curves[changed], a, b)
            before, after = np.median(a), np.median(b)
            yield f"{change} takes success from {before:.1%} to {after:.1%} ({verdict})."


def _draw(rows: dict[str, torch.Tensor]) -> Figure:
    figure = Figure((1.5 * SAMPLES, 1.5 * len(rows)), layout="constrained")
    for line, (name, pictures) in zip(
        figure.subplots(len(rows), SAMPLES), rows.items(), strict=True
    ):
        line[0].set_ylabel(name)
        for axes, picture in zip(line, pictures, strict=False):
            axes.imshow(as_bytes(picture))
            axes.set(xticks=[], yticks=[])
    return figure


_UPSIDE_DOWN = Conditions(upside_down=True)
_DUSK = Conditions(
    lighting=Lighting(ambient=(0.3, 0.27, 0.22), lamp=(0.7, 0.65, 0.5), spot=(0.3, 0.3)), noise=0.1
)


def _by_network(policy: str) -> Teaching:
    return Teaching(marks=(100,), settings=Settings(policy=policy, start="random", ask="always"))


_CAMERA = Teaching(marks=(100,), settings=Settings(policy="camera"))

STUDY = Study(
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
        "camera": _CAMERA.but(marks=(10, 100)),
        "planner": Teaching(marks=(10, 100)),
        "camera-dusk": _CAMERA.but(conditions=_DUSK),
        "embedding-upside-down": _by_network("embedding").but(conditions=_UPSIDE_DOWN),
        "cnn-upside-down": _by_network("cnn").but(conditions=_UPSIDE_DOWN),
        "camera-upside-down": _CAMERA.but(conditions=_UPSIDE_DOWN),
        "camera-floors": Teaching(
            marks=(60, 150), settings=Settings(policy="camera", world="floors")
        ),
    },
    table_of=lambda name: "spoiled pictures" if name.endswith(("dusk", "down")) else "",
    ours=("planner",),
    panels=(("labels", "excess_cost"), ("labels", "success"), ("labels", "falls")),
    findings=_findings,
)
