"""A SQLite store's file: where it is, and how it comes to be whole."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import make_url

from onoma.errors import OnomaError
from onoma.tracking.places import project_root

_FILLED_BY_CREATION = ("alembic_version", "workspaces")


def database_path(uri: str) -> Path | None:
    """None for a store of another kind. A relative path starts at the project's root.

    Not at the current folder: DVC runs an experiment in a copy, which it then deletes.
    """
    if not uri.startswith(("sqlite:", "sqlite+")):
        return None
    written = make_url(uri).database if ":///" in uri else None
    if not written or written.startswith((":memory:", "file:")):
        raise OnomaError(f"{uri} gives no plain path. Write it as sqlite:///mlflow.db")
    path = project_root() / written
    if not path.exists() and Path(written).exists():
        path = Path(written)  # such as ../mlflow.db, which a notebook in a subfolder has opened
    return path.parent.resolve() / path.name


def database_uri(path: Path, like: str = "sqlite://") -> str:
    """SQLAlchemy writes the address itself, as 2.1 unquotes a path and 2.0 does not."""
    url = make_url(like).set(database=path.as_posix())
    uri = url.render_as_string()
    if make_url(uri).database != url.database:
        raise OnomaError(f"this SQLAlchemy cannot open {path}, for its '?'. Install SQLAlchemy 2.1")
    return uri


def is_made(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def holds_nothing(path: Path) -> bool:
    """True of a database whose creation was cut short, and of none that has a row to lose."""
    with closing(sqlite3.connect(path)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for (table,) in tables:
            quoted = table.replace('"', '""')
            has_rows = database.execute(f'SELECT 1 FROM "{quoted}" LIMIT 1').fetchone()
            if has_rows and table not in _FILLED_BY_CREATION:
                return False
    return True


def create_database(path: Path, artifacts: Path) -> None:
    """MLflow takes seconds and many steps, so it builds a draft, which one transaction copies in."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore  # slow to import

    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch) / path.name
        SqlAlchemyStore(database_uri(draft), artifacts.as_uri()).engine.dispose()
        with closing(sqlite3.connect(draft)) as source, closing(sqlite3.connect(path)) as target:
            source.backup(target)
