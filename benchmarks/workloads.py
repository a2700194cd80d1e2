"""The lists of names that are timed, and a stopwatch for whole processes."""

import functools
import json
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pandas as pd
from common import read, world_surnames

from onoma.prepare.normalize import MIXED

MILLION = 1_000_000
BOTH_CORES = ["env", "-u", "OMP_NUM_THREADS", "-u", "OPENBLAS_NUM_THREADS"]
_GREEK = "\u0370"  # the first script after Latin
_PARENT_SCRIPT = """
import json, resource, subprocess, sys, time
started = time.perf_counter()
with subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, text=True) as child:
    lines = [(time.perf_counter() - started, line) for line in child.stdout]
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
print(json.dumps([time.perf_counter() - started, peak, lines]))
sys.exit(child.returncode)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # at the peak
    lines: list  # of standard output, each with the second at which it came

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def process(*command, cwd=None):
    """A small parent starts it, since a child inherits its parent's peak of memory."""
    parent = [sys.executable, "-c", _PARENT_SCRIPT, *map(str, command)]
    result = subprocess.run(parent, cwd=cwd, capture_output=True, text=True, check=False)
    assert not result.returncode, result.stderr
    return Cost(*json.loads(result.stdout))


def median_seconds(*commands, rounds):
    """Of each command, taking turns."""
    turns = [[process(*command).seconds for command in commands] for _ in range(rounds)]
    return np.median(turns, axis=0)


def _fresh(names):
    """New strings, laid out in memory as those from a file are."""
    return "\n".join(names).split("\n")


@functools.cache
def _wikidata():
    return read("large/wikidata-citizenship.csv.gz")


@functools.cache
def _corpus_names():
    return world_surnames().drop_duplicates("form")["surname"]


def real_distinct(size):
    """In Latin letters."""
    names = _corpus_names()
    return _fresh(names[names < _GREEK].sample(size, random_state=0))


def partly_native(size):
    """Real and distinct, with a quarter in other scripts than Latin."""
    names = _corpus_names()
    native = names[names >= _GREEK].sample(size // 4, random_state=0).tolist()
    mixed = native + real_distinct(size - len(native))
    return _fresh(np.random.default_rng(0).permutation(mixed))


def natural_repeats(size):
    rows = _wikidata()
    return _fresh(rows["surname"].sample(size, replace=True, weights=rows["count"], random_state=0))


@functools.cache
def distinct_latin():
    """No source has a million surnames, so the real ones are joined by halves of two of one country."""
    chance = np.random.default_rng(0)
    rows = _wikidata()[_wikidata()["surname"] < _GREEK]
    found = dict.fromkeys(rows["surname"])
    groups = [group.to_numpy() for _, group in rows.groupby("label")["surname"]]
    while len(found) < MILLION:
        for group in groups:
            pairs = zip(group, chance.permutation(group), strict=True)
            found |= dict.fromkeys(a[: len(a) // 2 + 1] + b[len(b) // 2 + 1 :] for a, b in pairs)
    return _fresh(chance.permutation(np.array(list(found), object))[:MILLION])


def with_given_names(surnames):
    """Each after the given name of one of the corpus's people, drawn at random."""
    people = world_surnames()[world_surnames()["given"] != ""]
    given = people["given"].sample(
        len(surnames), replace=True, weights=people["count"], random_state=0
    )
    return [f"{first} {last}" for first, last in zip(given, surnames, strict=True)]


def write_people(path, names, times=1):
    for turn in range(times):
        # Another last letter each turn keeps the names distinct.
        surnames = [name + " aeioulnrs"[turn].strip() for name in names]
        countries = np.resize(["GB", "US", "Germany", "BRA", "India"], len(names))
        rows = pd.DataFrame({"id": range(len(names)), "surname": surnames, "country": countries})
        rows.to_csv(path, index=False, mode="a" if turn else "w", header=not turn)
    return path


def write_labelled(path, size):
    """Real surnames, under the origins that their sources give."""
    rows = world_surnames()[world_surnames()["label"] != MIXED].drop_duplicates(["label", "form"])
    rows[["surname", "label", "count"]].sample(size, random_state=0).to_csv(path, index=False)
    return path


def convert(source, target):
    """Write a CSV file in the format that the target's name gives."""
    rows = pd.read_csv(source, keep_default_na=False)
    if target.suffix == ".jsonl":
        rows.to_json(target, orient="records", lines=True, force_ascii=False)
    else:
        write = {".parquet": rows.to_parquet, ".xlsx": rows.to_excel}[target.suffix]
        write(target, index=False)
    return target
