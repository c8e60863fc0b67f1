"""`nlpeval fetch`: list the public sets, or download one."""

from typing import Annotated

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress
from typer import Argument

from nlpeval.store import downloads


def fetch(
    name: Annotated[str | None, Argument(help="The set; without it, they are listed.")] = None,
) -> None:
    """Download a public data set into your cache."""
    if name is None:
        for own in downloads.catalogue().values():
            print(f"{own.name:<22}{own.size:>9}  {own.title}{' (downloaded)' * own.ready}")
        return
    chosen, console = downloads.public_set(name), Console(stderr=True)
    console.print(
        f"{chosen.title}, {chosen.size}\nTerms: {chosen.terms}\nCredit: {chosen.credit}",
        markup=False,
        highlight=False,
    )
    with Progress(BarColumn(), DownloadColumn(), console=console, transient=True) as progress:
        bar = progress.add_task(name)
        downloads.fetch(
            chosen, lambda done, total: progress.update(bar, completed=done, total=total)
        )
    for role, paths in chosen.paths().items():
        for path in paths:
            print(f"{role}\t{path}")
