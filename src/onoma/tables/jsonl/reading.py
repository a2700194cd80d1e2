"""Reads JSON Lines and JSON arrays: one object a row, whose keys are the columns."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain
from typing import IO, Any, NamedTuple, cast

from onoma.errors import OnomaError
from onoma.tables.decoding import line_blocks
from onoma.tables.headers import SURNAME, header_key
from onoma.tables.jsonl.text import LONE_SURROGATE, escaped, json_text
from onoma.tables.table import CHUNK_ROWS, Chunk, Dialect, ReadOptions, Table, cell_text

MAX_ARRAY_BYTES = 200_000_000  # an array's text is held in memory
MAX_COLUMNS = 2_000  # where every row needs a cell for every key
MAX_DEPTH = 100
_CHUNK_CHARACTERS = 1 << 20
_CHUNK_CELLS = 4_000_000
_decoder = json.JSONDecoder(parse_float=Decimal)  # 1.10 stays 1.10
_UNREADABLE = (ValueError, ArithmeticError, RecursionError)
_SPACE = re.compile(r"[ \t\r\n]*")
_LINE_BREAK = re.compile(r"[\r\n][ \t\r\n]*")


class Record(NamedTuple):
    line: int
    text: str  # as the file has it, on one line
    cells: dict[str, Any]


def check_width(name: str, keys: list[str]) -> None:
    if len(keys) > MAX_COLUMNS:
        raise OnomaError(
            f"{name} has {len(keys):,} different keys, over the limit of {MAX_COLUMNS:,} columns. "
            "Write JSON Lines, which has no limit"
        )


def _flat(value: Any) -> Any:
    if isinstance(value, str):
        return escaped(value)
    return json_text(value) if isinstance(value, list | dict) else value


def _whole(value: Any) -> Any:
    """Without halves of characters."""
    if type(value) is list:
        return list(map(_whole, value))
    return LONE_SURROGATE.sub("\ufffd", value) if type(value) is str else value


class JsonChunk(Chunk):
    """Keeps only the cells that each row has, until a writer asks for whole rows."""

    def __init__(self, records: list[Record], keys: list[str], name: str) -> None:
        super().__init__([], [r.line for r in records], [r.text for r in records])
        self.objects = [record.cells for record in records]
        self._keys = keys
        self._name = name

    @property
    def rows(self) -> list[list[Any]]:
        check_width(self._name, self._keys)
        flat = ({key: _flat(value) for key, value in cells.items()} for cells in self.objects)
        return [list(map(cells.get, self._keys)) for cells in flat]

    def repeated(self, places: list[int]) -> Chunk:
        chunk = cast(JsonChunk, super().repeated(places))
        chunk.objects = [self.objects[place] for place in places]
        return chunk

    def stored(self, index: int) -> list[Any]:
        return [_whole(cells.get(self._keys[index])) for cells in self.objects]

    def column(self, index: int) -> list[str]:
        return [v if type(v) is str else cell_text(_flat(v)) for v in self.stored(index)]


@dataclass(kw_only=True)
class JsonTable(Table):
    keys: list[str]
    objects: Callable[[], Iterator[dict[str, Any]]]  # another pass over the whole file


def _invalid(name: str, line: int, error: Exception | str) -> OnomaError:
    cause = "a number is too large" if isinstance(error, ArithmeticError) else error
    return OnomaError(f"{name}, line {line}: not valid JSON ({getattr(error, 'msg', cause)})")


def _is_too_deep(record: Record) -> bool:
    if len(record.text) < 2 * MAX_DEPTH:
        return False
    level: list[Any] = [record.cells]
    for _ in range(MAX_DEPTH):
        inside = chain.from_iterable(v.values() if type(v) is dict else v for v in level)
        if not (level := [value for value in inside if type(value) in (dict, list)]):
            return False
    return True


def _line_records(blocks: Iterator[list[str]], name: str) -> Iterator[Record]:
    for number, line in enumerate(chain.from_iterable(blocks), 1):
        if line.strip():
            try:
                cells = _decoder.decode(line)
            except _UNREADABLE as error:
                raise _invalid(name, number, error) from None
            if not isinstance(cells, dict):
                raise OnomaError(f"{name}, line {number}: JSON Lines needs one object a line")
            yield Record(number, line.rstrip(), cells)


def _array_records(text: str, name: str) -> Iterator[Record]:
    def after_space(place: int) -> int:
        space = _SPACE.match(text, place)
        return space.end() if space else place

    line = 1
    counted = 0
    place = after_space(text.index("[") + 1)
    while not text.startswith("]", place):
        line += text.count("\n", counted, place)
        counted = place
        try:
            item, end = _decoder.raw_decode(text, place)
        except _UNREADABLE as error:
            raise _invalid(name, getattr(error, "lineno", line), error) from None
        if isinstance(item, dict):
            yield Record(line, _LINE_BREAK.sub(" ", text[place:end]), item)
        elif item is None or isinstance(item, str):
            yield Record(line, json_text({"surname": item}), {"surname": item})
        else:
            raise OnomaError(f"{name}, line {line}: a JSON array must hold objects, or names")
        place = after_space(end)
        if text.startswith(",", place):
            place = after_space(place + 1)
        elif not text.startswith("]", place):
            raise _invalid(name, text.count("\n", 0, place) + 1, "Expecting ',' or ']'")
    if (end := after_space(place + 1)) < len(text):
        raise _invalid(name, text.count("\n", 0, end) + 1, "there is more after the array")


def _chunks(records: Iterator[Record], keys: list[str], name: str) -> Iterator[Chunk]:
    most_rows = min(CHUNK_ROWS, _CHUNK_CELLS // min(len(keys) + 1, MAX_COLUMNS))
    gathered: list[Record] = []
    characters = 0
    for record in records:
        gathered.append(record)
        characters += len(record.text)
        if len(gathered) == most_rows or characters > _CHUNK_CHARACTERS:
            yield JsonChunk(gathered, keys, name)
            gathered = []
            characters = 0
    if gathered:
        yield JsonChunk(gathered, keys, name)


def _holds_array(value: Any) -> bool:
    return type(value) is list or (type(value) is dict and any(map(_holds_array, value.values())))


def _check_lone_object(cells: dict[str, Any], name: str, options: ReadOptions) -> None:
    """An export often wraps its rows, as {"name": "Export", "data": [...]} does."""
    nested = [key for key, value in cells.items() if type(value) in (dict, list)]
    arrays = [key for key in nested if _holds_array(cells[key])]
    has_surname = any(header_key(key) in SURNAME[0] for key in cells)
    if nested and (arrays or len(nested) == len(cells)) and not (has_surname or options.columns):
        raise OnomaError(
            f"{name} is a single JSON object, not a table. Save its rows, which may be under "
            f"{escaped((arrays or nested)[0])[:40]!r}, as a JSON array. If it is one row, add --column"
        )


def _table(
    records: Callable[[], Iterator[Record]],
    name: str,
    format: str,
    dialect: Dialect,
    options: ReadOptions,
) -> Table:
    """Goes through the records twice, since a key may first appear on any line."""
    seen: dict[str, None] = {}
    count = 0
    for record in records():
        if _is_too_deep(record):
            raise OnomaError(
                f"{name}, line {record.line}: nested deeper than the limit of {MAX_DEPTH} levels"
            )
        seen.update(dict.fromkeys(record.cells))
        count += 1
    if count == 1 and format == "jsonl":
        _check_lone_object(record.cells, name, options)
    keys = list(seen)
    return JsonTable(
        name,
        format,
        list(map(escaped, keys)),
        _chunks(records(), keys, name),
        dialect=dialect,
        keys=keys,
        objects=lambda: (record.cells for record in records()),
    )


def read_jsonl(stream: IO[bytes], name: str, dialect: Dialect, options: ReadOptions) -> Table:
    def records() -> Iterator[Record]:
        place = stream.tell()
        yield from _line_records(line_blocks(stream, dialect.encoding, name), name)
        stream.seek(place)  # another pass may be under way

    return _table(records, name, "jsonl", dialect, options)


def read_json_array(stream: IO[bytes], name: str, dialect: Dialect, options: ReadOptions) -> Table:
    content = stream.read(MAX_ARRAY_BYTES + 1)
    if len(content) > MAX_ARRAY_BYTES:
        raise OnomaError(
            f"{name} is a JSON array over the limit of {MAX_ARRAY_BYTES:,} bytes. Save it as JSON Lines"
        )
    try:
        text = content.decode(dialect.encoding)
    except UnicodeError as error:
        raise _invalid(
            name, 1 + content.count(b"\n", 0, getattr(error, "start", 0)), error
        ) from None
    return _table(lambda: _array_records(text, name), name, "json", dialect, options)
