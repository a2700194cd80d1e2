"""Other ways to write a name: in another script, or in a woman's form."""

import functools
import re
import unicodedata
from collections.abc import Iterable

from onoma.names import text


def _rules(listing: str) -> dict[str, str]:
    return dict(rule.split(">") for rule in listing.split())


_COMMON = _rules(
    "a>а b>б c>к d>д e>е f>ф g>г h>х i>и j>й k>к l>л m>м n>н o>о p>п q>к r>р s>с t>т u>у v>в w>в "
    "x>кс y>й z>з zh>ж kh>х ts>ц ch>ч tch>ч sh>ш sch>ш ya>я yu>ю ph>ф ou>у ff$>в "
    "č>ч ć>ч š>ш ž>ж ş>ш ç>ч ğ>г ə>а ö>о ü>у"
)
_RUSSIAN_Y = {f"{c}y": f"{_COMMON[c]}ы" for c in "bdlmnprstvz"}
_RUSSIAN_YA = {
    f"{c}y{v}": _COMMON[c] + r for c in "bdlmnprstvz" for v, r in zip("aueo", "яюеё", strict=True)
}
_YUGOSLAV = _rules("j>ј y>ј ya>ја yu>ју c>ц lj>љ nj>њ dž>џ dz>џ")
# Keys may begin with ^ or end with $, for the name's edges. The longest rule wins.
CYRILLIC = {
    "russian": _COMMON | _RUSSIAN_Y | _RUSSIAN_YA | _rules(
        "shch>щ ye>е yo>ё j>дж gh>г sky$>ский skiy$>ский ski$>ский skii$>ский tsky$>цкий tskiy$>цкий "
        "iy$>ий yy$>ый ian$>ян lsky$>льский lnik>льник lyev>льев ryev>рьев yants$>янц ^e>э ^h>г ykh$>ых"
    ),
    "ukrainian": _COMMON | _rules(
        "i>і y>и h>г shch>щ ye>є yi>ї ay>ай oy>ой ey>ей iy>ій aya>ая yi$>ий yy$>ий iuk$>юк iak$>як "
        "skyi$>ський sky$>ський skyy$>ський skiy$>ський ski$>ський ska$>ська tskyi$>цький "
        "tsky$>цький tska$>цька ets$>ець lny>льни lch>льч"
    ),
    "belarusian": _COMMON | _RUSSIAN_Y | _RUSSIAN_YA | _rules(
        "i>і h>г ou$>оў au$>аў eu$>еў ye>е yo>ё shch>шч chik$>чык chy>чы shy>шы zhy>жы ski$>скі "
        "sky$>скі skiy$>скі tski$>цкі tsky$>цкі"
    ),
    "bulgarian": _COMMON | _rules("sht>щ ă>ъ ǎ>ъ tz>ц"),
    "macedonian": _COMMON | _YUGOSLAV | _rules("gj>ѓ kj>ќ ć>ќ đ>ѓ"),
    "serbian": _COMMON | _YUGOSLAV | _rules("ć>ћ đ>ђ dj>ђ ic$>ић"),
}  # fmt: skip

_HIRAGANA, _KATAKANA_OFFSET = range(0x3042, 0x3094), 0x60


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


def other_scripts(forms: list[str], scheme: str) -> list[list[str]]:
    """For each script of the scheme, the forms in that script; blank where one has none."""
    if scheme == "kana":
        hiragana = _transliterate(forms, _kana_rules())
        shift = {code: code + _KATAKANA_OFFSET for code in _HIRAGANA}
        return [hiragana, [form.translate(shift) for form in hiragana]]
    return [_transliterate(forms, CYRILLIC[scheme])]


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
