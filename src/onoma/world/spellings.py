"""Other ways to write a name: in another script, or in a woman's form."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from onoma.files import read_lists
from onoma.names import text


def _rules(listing: str) -> dict[str, str]:
    return dict(rule.split(">") for rule in listing.split())


def _cyrillic_rules(language: str) -> dict[str, str]:
    lists = read_lists(Path(__file__).with_name("cyrillic.txt"))
    return _rules(" ".join(lists["common"] + lists[language]))


_HIRAGANA = range(0x3042, 0x3094)
_TO_KATAKANA = {code: code + 0x60 for code in _HIRAGANA}


@functools.cache
def _kana_rules() -> dict[str, str]:
    rules = {"e": "え"}
    for letter in map(chr, _HIRAGANA):
        if "SMALL" not in unicodedata.name(letter):
            rules.setdefault(text.fold(letter), letter)
    for stem, letter in _rules("sh>し ch>ち j>じ ky>き ry>り gy>ぎ hy>ひ my>み").items():
        rules |= {
            stem + vowel: letter + small for vowel, small in zip("auo", "ゃゅょ", strict=True)
        }
    return (
        rules
        | _rules("ō>う ū>う")
        | {k[:-1] + "ō": v + "う" for k, v in rules.items() if k[-1] == "o"}
    )


def _transliterate(forms: Iterable[str], rules: dict[str, str]) -> list[str]:
    """Each form in the rules' script, or blank where a Latin letter would be left over."""
    pattern = re.compile("|".join(map(re.escape, sorted(rules, key=lambda k: -len(k)))))

    def rewrite(form: str) -> str:
        done = pattern.sub(lambda found: rules[found[0]], f"^{form}$").strip("^$")
        return "" if done == form or re.search("[a-z\u00c0-\u02af\u1e00-\u1eff]", done) else done

    return [rewrite(form) for form in forms]


def in_katakana(hiragana: str) -> str:
    return hiragana.translate(_TO_KATAKANA)


def other_scripts(forms: list[str], scheme: str) -> list[list[str]]:
    """For each script of the scheme, the forms in that script; blank where one has none."""
    if scheme == "kana":
        hiragana = _transliterate(forms, _kana_rules())
        return [hiragana, list(map(in_katakana, hiragana))]
    return [_transliterate(forms, _cyrillic_rules(scheme))]


def womens_forms(form: str, rules: list[str]) -> list[str]:
    """By the first rule that fits: "as>ienė/aitė" gives two forms, and "e>" gives none."""
    for rule in rules:
        ending, replacements = rule.split(">")
        if form.endswith(ending) or (
            ending and text.fold(form).endswith(ending) and not replacements
        ):
            stem = form.removesuffix(ending)
            latin = len(stem) > 1 and text.script_of(stem[0]) == text.LATIN
            return [stem + new for new in replacements.split("/") if new and latin]
    return []


def respelt(forms: list[str], rules: list[str]) -> list[str]:
    """Each form after all the rules, as "yan$>ian"; blank where none applies."""
    joined = "\n".join(forms)
    for rule in rules:
        pattern, replacement = rule.split(">")
        joined = re.sub(pattern, replacement, joined, flags=re.MULTILINE)
    return ["" if new == old else new for old, new in zip(forms, joined.split("\n"), strict=False)]
