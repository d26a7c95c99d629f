"""Running a study's jobs on all cores, and keeping each result as it comes."""

import json
from collections.abc import Sequence
from pathlib import Path

from joblib import Parallel, delayed
from tqdm import tqdm

from ahirl.studies.jobs import Job, Result, run_job
from ahirl_high_level.checkpoints import write_atomically


def run_jobs(jobs: Sequence[Job], folder: Path) -> list[Result]:
    """Return the jobs' results in order. Those that are in `folder` already are not run again."""
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{job.key}.json" for job in jobs]
    left = [(job, file) for job, file in zip(jobs, files, strict=True) if not file.exists()]
    done = Parallel(-1, return_as="generator_unordered", batch_size=1)(
        delayed(_run)(*each) for each in left
    )
    for _ in tqdm(done, "jobs", len(jobs), initial=len(jobs) - len(left), unit="job"):
        pass
    return [json.loads(file.read_bytes()) for file in files]


def _run(job: Job, file: Path) -> None:
    write_atomically(file, json.dumps(run_job(job)).encode())
