"""Large maps to time on."""

from pathlib import Path

SIZES = {"shelves": (2, 9), "shelves_x10": (8, 29)}  # across and along: 30 x 50 and 102 x 150 m


def write_shelves(folder: Path) -> list[Path]:
    """Write text grids as large as a warehouse, and ten times as large."""
    paths = []
    for name, (across, along) in SIZES.items():
        shelf = "#...." + "########...." * across + "#"
        wall, aisle = "#" * len(shelf), "#" + "." * (len(shelf) - 2) + "#"
        paths.append(folder / f"{name}.txt")
        paths[-1].write_text(
            "\n".join([wall, *([aisle] * 4 + [shelf]) * along, *[aisle] * 3, wall])
        )
    return paths
