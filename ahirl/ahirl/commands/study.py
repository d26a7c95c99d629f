"""`ahirl study`."""

from argparse import SUPPRESS, ArgumentParser
from dataclasses import replace
from pathlib import Path

from ahirl.commands import add_force, add_rules, at_least
from ahirl.options import RULES
from ahirl.studies.catalogue import NAMES, STUDIES
from ahirl.studies.report import report_files, write_report
from ahirl.studies.running import run_jobs
from ahirl.studies.sites import with_rules

QUICK_SEEDS, QUICK_EPISODES = 2, 20


def define(parser: ArgumentParser) -> None:
    """Add the arguments."""
    parser.add_argument("name", choices=NAMES)
    about = "The folder for the report; a study that was stopped goes on from what is there"
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help=about)
    parser.add_argument(
        "--seeds", type=at_least(1), help="(default 12; 6 for active and sites, 3 for baselines)"
    )
    parser.add_argument("--episodes", type=at_least(1), help="Test episodes (default 300)")
    parser.add_argument("--quick", action="store_true", help="Few labels, seeds and episodes")
    parser.add_argument("--world", help="Run every method on this kind of maze, or on this map")
    add_rules(parser, "In the sites study, teach and judge routes")
    parser.add_argument("--only", nargs="+", metavar="METHOD", help="Run just these methods")
    parser.add_argument("--cluster", metavar="ADDRESS", help="Run on Ray, at HOST:PORT or auto")
    own = parser.add_argument_group("one more method: the default, with any of these changed")
    for name in ("policy", "start", "ask"):
        own.add_argument(f"--{name}", default=SUPPRESS, help="As in ahirl teach")
    add_force(parser)
    parser.set_defaults(run_command=study)


def study(
    name: str,
    out: Path,
    seeds: int | None,
    episodes: int | None,
    quick: bool,
    force: bool,
    cluster: str | None,
    world: str | None,
    only: list[str] | None,
    **own: str,
) -> None:
    """Run a study, and print its findings."""
    chosen = STUDIES[name].on(world) if world else STUDIES[name]
    chosen = with_rules(chosen, **{name: own.pop(name) for name in RULES})
    chosen = chosen.beside(**own) if own else chosen
    chosen = replace(chosen.only(only) if only else chosen, quick=quick).with_no_clicks()
    jobs = chosen.jobs(
        seeds=seeds or (QUICK_SEEDS if quick else chosen.seeds),
        episodes=episodes or (QUICK_EPISODES if quick else 300),
    )
    files = report_files(out, force=force)
    print(*write_report(chosen, run_jobs(jobs, out / "jobs", cluster), files), sep="\n")
