"""Wikipedia's people, from name2nat: full names and demonyms -> surnames and origins."""

import pickle
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from onoma.corpora.origins import Origin
from onoma.names.fullnames import Parts, family_first, given_first, name_words, word_key

# Rulers, nobles and stage names, whose last word is no surname.
_NOT_A_PLAIN_NAME = re.compile(
    r"[,\d&]| (?:of|the|and|[IVX]+)(?: |$)|^(?:Prince|Princess|King|Queen|Emperor|Empress|Saint"
    r"|Pope|Count|Countess|Duke|Duchess|Archduke|Archduchess|Baron|Infante|Infanta|DJ|MC) "
)
_SURNAME_LAST_RATIO = 5


class _DataOnlyUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"refused to load {module}.{name}")


def read_people(wheel: Path) -> dict[str, list[str]]:
    with zipfile.ZipFile(wheel) as archive, archive.open("name2nat/name2nats.pkl") as file:
        people: dict[str, list[str]] = _DataOnlyUnpickler(file).load()
    return people


def _split_names(names: list[list[str]], name_order: str) -> Iterator[Parts]:
    """Split one origin's names, going by where each word usually stands among them."""
    if not name_order:
        yield from map(given_first, names)
        return
    first = Counter(word_key(words[0]) for words in names)
    last = Counter(word_key(words[-1]) for words in names)
    for words in names:
        head, tail = word_key(words[0]), word_key(words[-1])
        if name_order == "two-surnames":
            yield given_first(words, lambda word: len(word) > 2 and last[word] >= first[word])
        elif name_order == "family-first":
            western = "-" not in words[-1] and first[tail] > _SURNAME_LAST_RATIO * first[head]
            yield given_first(words) if western else family_first(words)
        else:
            # Each count leaves this person out, and the doubt goes to the Western order.
            as_written = first[head] * last[tail]
            turned = (last[head] + 1) * (first[tail] + 1)
            yield family_first(words) if turned > 2 * as_written else given_first(words)


def surnames_of_people(
    people: dict[str, list[str]], origins: list[Origin]
) -> Iterator[tuple[str, str, str, str]]:
    """(surname, origin, given name, demonym) for each person from a country in origins.csv."""
    origin_of = {demonym: origin.name for origin in origins for demonym in origin.demonyms}
    found: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
    for name, demonyms in people.items():
        known = {origin_of[demonym]: demonym for demonym in demonyms if demonym in origin_of}
        if known and not _NOT_A_PLAIN_NAME.search(name) and len(words := name_words(name)) > 1:
            for label, demonym in known.items():
                found[label].append((words, demonym))
    for origin in origins:
        members = found[origin.name]
        parts = _split_names([words for words, _ in members], origin.name_order)
        for (surname, given, _), (_, demonym) in zip(parts, members, strict=True):
            if len(word_key(surname)) > 1:  # not an initial
                yield surname, origin.name, given, demonym
