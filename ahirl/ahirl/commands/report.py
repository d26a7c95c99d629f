"""`ahirl report`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from ahirl import pictures
from ahirl.commands import add_force, add_options
from ahirl.options import Drive
from ahirl.reports import maps, page
from ahirl.reports.contents import Contents
from ahirl_core.errors import InputError
from ahirl_core.outputs import Outputs
from ahirl_high_level.run import Run


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    add_options(parser, Drive, ["run", "world"])
    parser.epilog = "The world is the run's own unless one is named."
    about = "The page (default report.html in the run's folder)"
    parser.add_argument("--out", type=Path, metavar="FILE.html", help=about)
    about = "Also save the routes before and after as a picture"
    parser.add_argument("--picture", type=Path, metavar="FILE.png", help=about)
    add_force(parser)
    parser.set_defaults(run_command=report)


def report(out: Path | None, picture: Path | None, force: bool, **given: Any) -> None:
    """Write the page, and print its result."""
    options = Drive.of(**given)
    out = out or Path(options.run, "report.html")
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out}: name an .html file")
    if picture:
        pictures.check_format(picture)
    with Run.read(options.run) as run:
        inputs, named = [*run.files(), *options.files()], options.named()
        page_file = Outputs(out, force=force, inputs=inputs)
        picture_file = picture and Outputs(picture, force=force, inputs=inputs)
        settings, worlds = run.settings_with(**named), run.worlds(**named)
        labels = run.store.labels()
        contents = Contents(settings, worlds, labels, run.checkpoints().fit(labels))
    text = page.render(contents, run.folder.resolve().name)
    with page_file.staged() as path:
        path.write_text(text, encoding="utf-8", errors="replace")
    if picture_file:
        routes = contents.comparison
        panels = {"Before teaching": routes.before, "After": routes.after}
        figure = maps.side_by_side(routes.world, panels, contents.learned.rules)
        with picture_file.staged() as path:
            figure.savefig(path, dpi=130)
    print(contents.headline, f"wrote {out}", sep="\n")
