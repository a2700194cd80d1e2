"""Japanese given names in kanji and kana, from japanese-personal-name-dataset. Its surnames, which
come from a commercial site, are left alone."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from onoma.world.atlas import Atlas
from onoma.world.sources.lists import list_rows
from onoma.world.sources.row import Row
from onoma.world.spellings import in_katakana

_FILE = "japanese_personal_name_dataset/dataset/first_name_{}_opti.csv"  # the popular names
_SPELLINGS = 20  # of each name, which may have hundreds


def read(wheel: Path, atlas: Atlas) -> Iterator[Row]:
    names = []
    with zipfile.ZipFile(wheel) as archive:
        for sex in ("man", "woman"):
            for line in archive.read(_FILE.format(sex)).decode().splitlines():
                hiragana, _, *kanji = line.split(",")
                names += [hiragana, in_katakana(hiragana), *kanji[:: len(kanji) // _SPELLINGS + 1]]
    return list_rows({}, dict.fromkeys(names, 1.0), "Japanese", "", "japanese")
