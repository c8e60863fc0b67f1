"""Where the dashboard and its data are: inside an installed wheel, or beside a checkout."""

from pathlib import Path


def bundled(*parts: str) -> Path:
    package = Path(__file__).parents[1]
    inside = package / "bundled"
    return (inside if inside.is_dir() else package.parent).joinpath(*parts)
