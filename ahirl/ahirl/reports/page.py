"""The report as one HTML file, which needs no other."""

from pathlib import Path

import jinja2

from ahirl.pictures import inline
from ahirl.reports import maps
from ahirl.reports.contents import Contents

NUMBERED = 12  # rules; the map would be too crowded with more


def render(contents: Contents, name: str) -> str:
    """Return the page about the run of this name. All text is escaped."""
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True).render(
        name=name,
        run=contents,
        world_name=Path(contents.settings.world).stem,
        maps=maps,
        numbered=NUMBERED,
        inline=inline,
    )
