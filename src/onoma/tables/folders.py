"""Tells the data in a folder or a zip from what lies beside it."""

from collections.abc import Iterator
from pathlib import Path, PurePath

from onoma.errors import OnomaError

_PAPERS = ("license", "licence", "copying", "notice", "citation", "changelog", "requirements")


def is_beside_the_data(path: PurePath) -> bool:
    """Hidden files, macOS's additions, a README and the like."""
    hidden = any(part.startswith(".") or part == "__MACOSX" for part in path.parts)
    name = path.stem.lower()
    is_paper = name in _PAPERS and path.suffix.lower() in ("", ".txt", ".md", ".cff")
    return hidden or is_paper or name.startswith(("readme", "read_me", "read me"))


def data_files(folder: Path) -> list[Path]:
    """At any depth, and through links."""
    seen = {folder.resolve(): folder}

    def inside(parent: Path) -> Iterator[Path]:
        for path in sorted(parent.iterdir()):
            # Spark keeps its notes and unfinished work under names such as _SUCCESS and _temporary.
            is_sparks = path.name.startswith("_") and "=" not in path.name
            if is_sparks or is_beside_the_data(PurePath(path.name)):
                continue
            if (first := seen.setdefault(path.resolve(), path)) != path:
                raise OnomaError(f"{path} and {first} are the same, and would be read twice")
            yield from inside(path) if path.is_dir() else [path]

    return list(inside(folder))
