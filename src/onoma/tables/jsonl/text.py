"""Any cell as valid JSON, and text from JSON made fit for other formats."""

import datetime
import json
import math
import re
from decimal import Decimal
from typing import Any

LONE_SURROGATE = re.compile("[\ud800-\udfff]")  # half of a character, which JSON alone can hold
# JSON has no such numbers, though Python writes them.
_NOT_FINITE = {"NaN": "null", "Infinity": '"Infinity"', "-Infinity": '"-Infinity"'}
_STRING_OR_NOT_FINITE = re.compile(r'"(?:[^"\\]++|\\.)*+"|NaN|-?Infinity')
_encode = json.JSONEncoder(ensure_ascii=False).encode


def escaped(text: str) -> str:
    """The text with each lone surrogate spelled as JSON spells it, so that it can be encoded."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def made_valid(text: str) -> str:
    """JSON as Python writes it, with NaN made null and Infinity made text."""
    if "NaN" not in text and "Infinity" not in text:
        return text
    return _STRING_OR_NOT_FINITE.sub(lambda found: _NOT_FINITE.get(found[0], found[0]), text)


def json_text(value: Any) -> str:
    if isinstance(value, str):
        return escaped(_encode(value))
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | Decimal):
        return str(value)  # with every digit
    if isinstance(value, float):
        return str(value) if math.isfinite(value) else made_valid(_encode(value))
    if isinstance(value, dict):
        pairs = [f"{json_text(str(key))}: {json_text(item)}" for key, item in value.items()]
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(json_text, value)) + "]"
    if isinstance(value, bytes):
        return json_text(value.decode(errors="backslashreplace"))
    if isinstance(value, datetime.date | datetime.time):
        return json_text(value.isoformat())
    return json_text(str(value))
