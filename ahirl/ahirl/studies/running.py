"""Running jobs on all cores or on a Ray cluster, and keeping each result as it comes."""

import hashlib
import json
import warnings
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from ahirl.studies.jobs import Job, Result, Teaching
from ahirl_active.selector import SCORES
from ahirl_core.errors import InputError
from ahirl_core.outputs import write_atomically
from ahirl_core.progress import progress_bar
from ahirl_high_level.policies import POLICIES

_OURS = ["ahirl_core", "ahirl_sim", "ahirl_low_level", "ahirl_high_level"]
_OURS += ["ahirl_active", "ahirl_operator"]


Group = dict[str, Job]  # by key; they share their start, so one worker runs them all


def run_jobs(jobs: Sequence[Job], folder: Path, cluster: str | None = None) -> list[Result]:
    """Return the jobs' results in order. Those that are in `folder` already are not run again."""
    files = [folder / f"{key(job)}.json" for job in jobs]
    groups: dict[str, Group] = {}
    for job, file in zip(jobs, files, strict=True):
        if not _is_whole(file):
            groups.setdefault(key(job.shared_start()), {})[file.stem] = job
    done: Iterable[dict[str, Result]]
    if cluster and groups:
        from ahirl.studies.cluster import on_cluster

        done = on_cluster(cluster, run_group, list(groups.values()))
    else:
        # joblib replaces a worker that has grown, as one does by importing torch. No job is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        parallel = Parallel(-1, return_as="generator_unordered", batch_size=1)
        done = parallel(map(delayed(run_group), groups.values()))
    folder.mkdir(parents=True, exist_ok=True)
    kept = len(jobs) - sum(map(len, groups.values()))
    with progress_bar(None, "jobs", len(jobs), initial=kept, unit="job", smoothing=0) as progress:
        for results in done:
            for name, result in results.items():
                write_atomically(folder / f"{name}.json", json.dumps(result).encode())
            progress.update(len(results))
    return [json.loads(file.read_bytes()) for file in files]


def _is_whole(result: Path) -> bool:
    try:
        return {"method", "seed"} <= json.loads(result.read_bytes()).keys()
    except (FileNotFoundError, ValueError, AttributeError):
        return False


def run_group(group: Group) -> dict[str, Result]:
    """Run jobs on one core, with the very code that named them."""
    if any(key(job) != name for name, job in group.items()):
        raise InputError("a worker's code differs from the study's; install the same on each")
    threadpool_limits(1)
    return {
        name: {"method": job.method, "seed": job.seed} | job.run() for name, job in group.items()
    }


def key(job: Job) -> str:
    """Name a job's result, so that one of other code or other weights is never reused."""
    packages = ["ahirl", *_OURS]
    if isinstance(job, Teaching):
        targets = POLICIES.check(job.settings.policy), SCORES.check(job.settings.start)
        packages += [target.partition(":")[0].partition(".")[0] for target in targets]
    text = " ".join([job.model_dump_json(), *map(_fingerprint, dict.fromkeys(packages))])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def _fingerprint(package: str) -> str:
    source = Path(import_module(package).__file__ or "")
    files = sorted(source.parent.rglob("*")) if source.name == "__init__.py" else [source]
    digest = hashlib.sha256()
    for file in files:
        if file.suffix in (".py", ".safetensors"):
            digest.update(file.read_bytes())
    return digest.hexdigest()
