"""The one error that users see as a message, with no traceback."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130  # what shells report for Ctrl-C


class OnomaError(ValueError):
    """Something the user can put right. The message says what, and how."""


def printable(text: str) -> str:
    """Spell out control characters, so that users' text cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def say(message: str) -> None:
    """Write a message to standard error, which leaves standard output to results."""
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


@contextmanager
def reported() -> Iterator[None]:
    """End a command with one message where the cause lies outside the program."""
    try:
        yield
    except BrokenPipeError:
        raise  # Click ends quietly, as a Unix filter should
    except OnomaError as error:
        say(f"error: {error}")
        sys.exit(1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        say(f"error: {place}{error.strerror or error}")
        sys.exit(1)
    except KeyboardInterrupt:
        say("Interrupted. Earlier results are untouched.")
        sys.exit(INTERRUPTED)


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a missing optional library into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise OnomaError(
            f"{purpose} needs {error.name}. Install onoma with its '{extra}' extra, as with "
            f'`pip install ".[{extra}]"` in its folder'
        ) from error
