"""What the vision study measures of the autoencoders, and what it concludes."""

from pathlib import Path

import torch
from matplotlib.figure import Figure

from ahirl.studies.summary import Curves
from ahirl_high_level.vision.autoencoders import PaperAutoencoder, SpatialAutoencoder, as_bytes
from ahirl_high_level.vision.training import reconstruction_error, take_pictures

PICTURES = 300
SAMPLES = 8
NOTABLE = 0.05  # difference in success


def findings(curves: dict[str, Curves], folder: Path) -> list[str]:
    """Draw sample reconstructions, and say how each way of seeing does."""
    pictures = take_pictures(PICTURES, 0, "test")
    paper, spatial = PaperAutoencoder.load(), SpatialAutoencoder.load()
    _draw({"picture": pictures, "paper": paper(pictures), "spatial": spatial(pictures)}, folder)
    errors = [reconstruction_error(model, pictures) for model in (paper, spatial)]
    sizes = [model.encoder(pictures[:1]).numel() for model in (paper, spatial)]
    average = float((pictures - take_pictures(PICTURES, 0, "teach").mean(dim=0)).square().mean())

    success = {name: each.median("success")[-1] for name, each in curves.items()}
    gain = success["embedding"] - success["mlp"]
    reliance = success["embedding"] - success["embedding-upside-down"]
    control = success["camera-upside-down"] - success["camera"]
    floors = curves["camera-floors"].median("excess_cost")[-1]
    return [
        "Median success: "
        + ", ".join(f"{name} {rate:.1%}" for name, rate in success.items())
        + ".",
        f"The paper's embedding {'helps' if gain > NOTABLE else 'does not help'}: it changes "
        f"success by {100 * gain:+.1f} points against the same policy with no vision.",
        f"Turning its picture upside down changes success by {-100 * reliance:+.1f} points, so the "
        f"policy {'uses' if reliance > NOTABLE else 'makes no use of'} what the embedding holds. "
        f"For camera the change is {100 * control:+.1f}.",
        f"The paper's {sizes[0]} latent values reconstruct unseen mazes with a mean squared error "
        f"of {errors[0]:.4f}, where the average picture has {average:.4f}: they keep "
        f"{1 - errors[0] / average:.0%} of what sets one maze apart from another.",
        f"The spatial autoencoder's {sizes[1]} values keep {1 - errors[1] / average:.0%}, with an "
        f"error of {errors[1]:.4f}, {errors[1] / errors[0]:.0%} of the paper's.",
        f"On floors, camera has {floors:.1%} excess cost.",
    ]


def _draw(rows: dict[str, torch.Tensor], folder: Path) -> None:
    figure = Figure((1.5 * SAMPLES, 1.5 * len(rows)), layout="constrained")
    for line, (name, pictures) in zip(
        figure.subplots(len(rows), SAMPLES), rows.items(), strict=True
    ):
        line[0].set_ylabel(name)
        for axes, picture in zip(line, pictures, strict=False):
            axes.imshow(as_bytes(picture))
            axes.set(xticks=[], yticks=[])
    figure.savefig(folder / "reconstructions.png")
