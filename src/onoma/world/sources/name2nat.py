"""Wikipedia's people, from name2nat: full names and demonyms -> surnames and origins."""

import pickle
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from onoma.parsing.words import telling_words, word_key
from onoma.world.atlas import Atlas, Country
from onoma.world.sources.name_parts import (
    Parts,
    earlier_surname,
    family_first,
    given_first,
    name_words,
)
from onoma.world.sources.row import Row

# Rulers, nobles and stage names, whose last word is no surname.
_NOT_A_PLAIN_NAME = re.compile(
    r"[,\d&]| (?:of|the|and|[IVX]+)(?: |$)|^(?:Prince|Princess|King|Queen|Emperor|Empress|Saint"
    r"|Pope|Count|Countess|Duke|Duchess|Archduke|Archduchess|Baron|Infante|Infanta|DJ|MC) "
)
_SURNAME_LAST_RATIO = 5
_WESTERN_RATIO = 8  # Joseph begins far more Western names than Chinese ones; Kim and Lee do not
_SYLLABLE = 6  # letters at most, in each part of a Chinese name


class _DataOnlyUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"refused to load {module}.{name}")


def read_people(wheel: Path) -> dict[str, list[str]]:
    with zipfile.ZipFile(wheel) as archive, archive.open("name2nat/name2nats.pkl") as file:
        people: dict[str, list[str]] = _DataOnlyUnpickler(file).load()
    return people


Names = list[list[str]]  # each person's words


def _first_and_last(names: Names) -> tuple[Counter[str], Counter[str]]:
    return Counter(word_key(w[0]) for w in names), Counter(word_key(w[-1]) for w in names)


def _split_names(names: Names, name_order: str, western_first: Counter[str]) -> Iterator[Parts]:
    """Split names of one order, going by where each word usually stands among them."""
    if not name_order:
        yield from map(given_first, names)
        return
    first, last = _first_and_last(names)
    for words in names:
        head, tail = word_key(words[0]), word_key(words[-1])
        if name_order == "two-surnames":
            earlier = earlier_surname(
                words, lambda word: len(word) > 2 and last[word] >= first[word]
            )
            yield Parts(" ".join(words[earlier]), words[0]) if earlier else given_first(words)
        elif name_order == "three-part":  # Lee Hsien Yang, among Malays and Tamils
            short = len(words) == 3 and all(len(word) <= _SYLLABLE for word in words)
            chinese = short and 8 * last[head] > first[head] and last[head] > 1
            yield family_first(words) if chinese else given_first(words)
        elif name_order == "either":
            # Each count leaves this person out, and the doubt goes to the Western order.
            as_written = first[head] * last[tail]
            turned = (last[head] + 1) * (first[tail] + 1)
            yield family_first(words) if turned > 2 * as_written else given_first(words)
        elif western_first[head] > _WESTERN_RATIO * first[head]:
            # Jackie Chan, or Andrew Chan Au-ming
            yield given_first(words[:2] if first[word_key(words[1])] > first[tail] else words)
        else:
            turned_round = "-" not in words[-1] and first[tail] > _SURNAME_LAST_RATIO * first[head]
            yield given_first(words) if turned_round else family_first(words)


def rows_of_people(people: dict[str, list[str]], atlas: Atlas) -> Iterator[Row]:
    """A person of several countries is shared among them."""
    country_of = {name: country for country in atlas.countries for name in country.demonyms}
    by_order: dict[str, list[tuple[list[str], list[Country]]]] = defaultdict(list)
    for name, demonyms in people.items():
        countries = [country_of[d] for d in dict.fromkeys(demonyms) if d in country_of]
        if countries and not _NOT_A_PLAIN_NAME.search(name) and len(words := name_words(name)) > 1:
            by_order[max(country.name_order for country in countries)].append((words, countries))

    western_first, _ = _first_and_last([words for words, _ in by_order[""]])
    for name_order, members in by_order.items():
        parts = _split_names([words for words, _ in members], name_order, western_first)
        for (surname, given), (_, countries) in zip(parts, members, strict=True):
            if len(word_key(surname)) > 1:  # not an initial
                given = next(iter(telling_words(given)), "")
                count = round(1 / len(countries), 2)
                for country in countries:
                    yield Row(surname, country.label, count, given, country.code, "name2nat")


def read(wheel: Path, atlas: Atlas) -> Iterator[Row]:
    return rows_of_people(read_people(wheel), atlas)
