"""The location of the dashboard's pages and data files."""

from pathlib import Path


def bundled(*parts: str) -> Path:
    """Return the path of a bundled file, inside an installed wheel or beside a checkout."""
    package = Path(__file__).parents[1]
    inside = package / "bundled"
    return (inside if inside.is_dir() else package.parent).joinpath(*parts)
