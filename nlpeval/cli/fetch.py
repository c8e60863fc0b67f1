"""`nlpeval fetch`: list the public data sets, or download one."""

import click
from rich.console import Console

from nlpeval.store.downloads import catalogue as downloads


@click.command(short_help="Download a public data set into your cache.")
@click.argument("name", required=False)
def fetch(name: str | None) -> None:
    """Download a public data set into your cache. Without NAME, list the available sets."""
    if name is not None:
        _download(downloads.public_set(name))
        return
    for public in downloads.catalogue().values():
        state = " (downloaded)" if public.ready else ""
        print(f"{public.name:<22}{public.size:>9}  {public.title}{state}")


def _download(public: downloads.PublicSet) -> None:
    from rich.progress import BarColumn, DownloadColumn, Progress

    about = f"{public.title}, {public.size}\nTerms: {public.terms}\nCredit: {public.credit}"
    click.echo(about, err=True)
    console = Console(stderr=True)
    with Progress(BarColumn(), DownloadColumn(), console=console, transient=True) as progress:
        console.show_cursor()  # Else a kill would leave the terminal without one.
        bar = progress.add_task(public.name)
        downloads.fetch(
            public, lambda done, total: progress.update(bar, completed=done, total=total)
        )
    for slot, paths in public.paths().items():
        for path in paths:
            print(f"{slot}\t{path}")
