"""All that only the world corpus needs: sources, cleaning, added spellings and countries."""

from pathlib import Path

WORLD_FILE = "data/raw/world.csv"


def is_world(project: Path, path: str) -> bool:
    """The corpus declares itself, by the column `world_source`. Until DVC has built it, its place does."""
    file = project / path
    if not file.is_file():
        return Path(path) == Path(WORLD_FILE)
    with file.open("rb") as content:
        header = content.readline(1000)
    return all(column in header for column in (b"given", b"country", b"world_source"))
