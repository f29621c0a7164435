"""Whole studies, through the command line."""

from collections.abc import Iterator

from timing import Row, ratemap, scratch


def default_run() -> Iterator[Row]:
    with scratch() as folder:
        run = ratemap(folder, "run", "--cores", "2")
        disk = sum(path.stat().st_size for path in folder.rglob("*")) / 1e9
    yield Row(
        "Default run, 2 cores",
        f"{run.seconds:.0f} s, {run.gigabytes:.2f} GB in the largest job, {disk:.2f} GB on disk",
        "100 s, 1 GB, 1 GB",
        run.seconds < 100 and run.gigabytes < 1 and disk < 1,
    )
