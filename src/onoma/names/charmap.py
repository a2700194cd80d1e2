"""Rewrites text character by character, by a rule that is worked out once for each character."""

from collections.abc import Callable

import numpy as np

_LONG_TEXT = 400  # characters; from here NumPy is quicker than `str.translate` beyond ASCII
_WIDTH, _PAD = 8, b"\xff"  # bytes for each result, and a byte that UTF-8 never uses
_UNMET, _TOO_WIDE = 0, 1


class CharacterMap(dict[int, str | None]):
    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule
        self._packed = np.zeros(0x110000, "<u8")  # takes memory only where it is written

    def __missing__(self, code: int) -> str | None:
        # None, not "", keeps `translate` on its quick road for ASCII.
        self[code] = result = self._rule(chr(code)) or None
        return result

    def apply(self, text: str) -> str:
        if len(text) < _LONG_TEXT or text.isascii():
            return text.translate(self)
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        packed = self._packed.take(codes)
        if packed.min() <= _TOO_WIDE:
            for code in set(codes[packed == _UNMET].tolist()):
                result = (self[code] or "").encode().ljust(_WIDTH, _PAD)
                self._packed[code] = (
                    int.from_bytes(result, "little") if len(result) == _WIDTH else _TOO_WIDE
                )
            packed = self._packed.take(codes)
            if packed.min() == _TOO_WIDE:
                return text.translate(self)
        return packed.tobytes().translate(None, _PAD).decode()
