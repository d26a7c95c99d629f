"""Running jobs on all cores or on a Ray cluster, and keeping each result as it comes."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from ahirl.studies.jobs import Job, Result, Teaching
from ahirl_active.selector import SCORES
from ahirl_high_level.checkpoints import write_atomically
from ahirl_high_level.policies import POLICIES
from ahirl_sim.errors import InputError

_OURS = ("ahirl_sim", "ahirl_low_level", "ahirl_high_level", "ahirl_active", "ahirl_operator")


def run_jobs(jobs: Sequence[Job], folder: Path, cluster: str | None = None) -> list[Result]:
    """Return the jobs' results in order. Those that are in `folder` already are not run again."""
    files = [folder / f"{key(job)}.json" for job in jobs]
    left = {file: job for job, file in zip(jobs, files, strict=True) if not file.exists()}
    folder.mkdir(parents=True, exist_ok=True)
    if cluster and left:
        from ahirl.studies.cluster import on_cluster

        done = on_cluster(cluster, run_job, [(file.stem, job) for file, job in left.items()])
    else:
        done = on_all_cores([(file.stem, job) for file, job in left.items()])
    about = {"initial": len(jobs) - len(left), "unit": "job", "smoothing": 0}
    for name, result in tqdm(done, "jobs", len(jobs), **about):
        write_atomically(folder / f"{name}.json", json.dumps(result).encode())
    return [json.loads(file.read_bytes()) for file in files]


def on_all_cores(keyed: Sequence[tuple[str, Job]]) -> Iterator[tuple[str, Result]]:
    """Yield results as they come."""
    parallel = Parallel(-1, return_as="generator_unordered", batch_size=1)
    yield from parallel(delayed(run_job)(*each) for each in keyed)


def run_job(name: str, job: Job) -> tuple[str, Result]:
    """Run a job on one core, with the very code that named it."""
    if key(job) != name:
        raise InputError("a worker's code differs from the study's; install the same on each")
    threadpool_limits(1)
    return name, {"method": job.method, "seed": job.seed} | job.run()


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
