"""Time through each door, beside its peer, and how it grows with the input."""

import functools
import inspect
import itertools
import os
import pstats
import re
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import experiments
import numpy as np
import pandas as pd
import peers
import polars as pl
import pyarrow as pa
import workloads
import world_peers
from common import ROOT, side_by_side, table
from workloads import BOTH_CORES, MILLION, distinct_latin, median_seconds, process, write_people

import onoma

BATCH = MILLION // 4
_PEER_START = f"""
import sys, time, fasttext, pandas as pd
from anyascii import anyascii
{inspect.getsource(peers.prepare)}
model = fasttext.load_model(sys.argv[2])
"""
_PEER_TAG = f"""{_PEER_START}
table = pd.read_csv(sys.argv[1], dtype=str, keep_default_na=False)
labels, chances = model.predict([prepare(name) for name in table["surname"]])
table["origin"], table["origin_p"] = [label[0][9:] for label in labels], [chance[0] for chance in chances]
table.to_csv(sys.argv[3], index=False)
"""
_FIRST_CALL = """
names = open(sys.argv[1], encoding="utf-8").read().split("\\n")
started = time.perf_counter()
answers = {}
print(time.perf_counter() - started)
"""
_PEER_FIRST_CALL = _PEER_START + _FIRST_CALL.format("model.predict(list(map(prepare, names)), k=3)")
_OUR_FIRST_CALL = "import sys, time, onoma, pandas\nmodel = onoma.load()" + _FIRST_CALL.format(
    "model.predict(names, 3)"
)


@contextmanager
def _scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def _faster(what, theirs, ours, shown):
    return [what, shown(theirs), shown(ours), f"**{theirs / ours:.1f}×** the speed"]


def _slower(what, theirs, ours, shown):
    return [what, shown(theirs), shown(ours), f"**{ours / theirs:.1f}×** the time"]


def _rate(size):
    return lambda seconds: f"{size / seconds:,.0f} /s"


def _first_calls(fasttext_file, file):
    file.write_text("\n".join(workloads.real_distinct(BATCH)), encoding="utf-8")
    our_command = [sys.executable, "-c", _OUR_FIRST_CALL, file]
    commands = (
        [sys.executable, "-c", _PEER_FIRST_CALL, file, fasttext_file],
        our_command,
        [*BOTH_CORES, *our_command],
    )
    turns = [[float(process(*command).lines[-1][1]) for command in commands] for _ in range(5)]
    theirs, one, two = np.median(turns, axis=0)
    what = f"`predict`, {BATCH:,} real distinct surnames, first call"
    yield _faster(what, theirs, one, _rate(BATCH))
    yield _faster("The same, with onoma on two cores", theirs, two, _rate(BATCH))


def _later_calls(fasttext):
    model = onoma.load()

    def each(names):
        return fasttext.predict(list(map(peers.prepare, names)), k=3)

    def each_once(names):
        places, distinct = pd.factorize(np.array(names, object))
        return [np.array(own, object)[places] for own in each(distinct)]

    def batch(kind, names, rounds, peer=each):
        seconds = side_by_side(
            lambda: peer(names),
            functools.partial(model.predict, names, 3),
            rounds=rounds,
        )
        return _faster(f"`predict`, {len(names):,} {kind}", *seconds, _rate(len(names)))

    yield batch("natural repeats", workloads.natural_repeats(MILLION), 3)
    once = batch("natural repeats", workloads.natural_repeats(MILLION), 3, each_once)
    yield ["The same, where fastText too scores each distinct name once", *once[1:]]
    yield batch("names, a quarter in other scripts", workloads.partly_native(BATCH // 10), 9)
    yield batch("real distinct surnames", workloads.real_distinct(1000), 41)
    names = workloads.real_distinct(10_000)
    seconds = side_by_side(
        lambda: [fasttext.predict(peers.prepare(name), k=3) for name in names],
        lambda: [model.rank(name, 3, full_name=False) for name in names],
    )
    yield _slower("`rank`, one name", *seconds, lambda all_: f"{1e6 * all_ / len(names):.0f} µs")


def _whole_processes(fasttext_file, folder):
    people = write_people(folder / "people.csv", distinct_latin())
    out = folder / "out.csv"
    seconds = median_seconds(
        [sys.executable, "-c", _PEER_TAG, people, fasttext_file, out],
        ["onoma", "tag", people, "-o", out],
        rounds=3,
    )
    yield _faster(f"`onoma tag`, {MILLION:,} distinct names", *seconds, "{:.1f} s".format)
    seconds = median_seconds(
        [sys.executable, "-c", "import numpy"], ["onoma", "predict", "Nakamura"], rounds=21
    )
    what = "`onoma predict Nakamura`, beside `import numpy`"
    yield _slower(what, *seconds, lambda each: f"{1000 * each:.0f} ms")


def against_peers():
    fasttext = world_peers.surname_model(world_peers.RAW).model
    with _scratch() as folder:
        fasttext.save_model(str(folder / "fasttext.bin"))
        rows = [
            *_first_calls(folder / "fasttext.bin", folder / "names.txt"),
            *_later_calls(fasttext),
            *_whole_processes(folder / "fasttext.bin", folder),
        ]
    return table(["What", "Peer", "onoma", "Ratio"], rows)


def columns():
    model = onoma.load()
    names = workloads.real_distinct(BATCH)
    kinds = {
        "A list": names,
        "Arrow": pa.array(names),
        "Polars": pl.Series(names),
        "pandas `str`": pd.Series(names, dtype="str"),
    }
    seconds = side_by_side(*(functools.partial(model.predict, x) for x in kinds.values()), rounds=5)
    rows = [
        [kind, f"{BATCH / own:,.0f}", f"{own / seconds[0]:.2f}×"]
        for kind, own in zip(kinds, seconds, strict=True)
    ]
    return table(["Names as", "Names a second", "Time, against a list"], rows)


_RANK = "import sys, time, onoma\nmodel = onoma.load()" + _FIRST_CALL.format(
    "[model.rank(name, 3, full_name=False) for name in names]"
)


def full_names():
    with _scratch() as folder:
        surnames = write_people(folder / "surnames.csv", distinct_latin())
        full = write_people(folder / "full.csv", workloads.with_given_names(distinct_latin()))
        tag = ["onoma", "tag", "-o", folder / "out.csv"]
        rows = [
            _slower(
                shown,
                *median_seconds(
                    [*cores, *tag, surnames], [*cores, *tag, full, "--full-name"], rounds=3
                ),
                "{:.1f} s".format,
            )
            for shown, cores in (("One core", []), ("Two cores", BOTH_CORES))
        ]
        first = table(["Distinct names", "`tag`", "`tag --full-name`", "Ratio"], rows)

        write_people(full, workloads.with_given_names(workloads.natural_repeats(MILLION)))
        before = ["env", f"PYTHONPATH={experiments.released_code(folder) / 'src'}"]
        rows = []
        for old, new in (
            (tag, tag),
            (["onoma", "shares"],) * 2,
            (["onoma", "shares"], ["onoma", "rates", "--outcome", "id"]),
        ):
            commands = ([*BOTH_CORES, *own, full, "--full-name"] for own in ([*before, *old], new))
            rows.append(
                _faster(f"`{new[1]}`", *median_seconds(*commands, rounds=3), "{:.1f} s".format)
            )
        names = folder / "names.txt"
        names.write_text("\n".join(workloads.real_distinct(20_000)), encoding="utf-8")
        turns = [
            [
                float(process(*own, sys.executable, "-c", _RANK, names).lines[-1][1])
                for own in (before, [])
            ]
            for _ in range(3)
        ]
        rows.append(
            _faster(
                "`rank`, one surname", *np.median(turns, axis=0), lambda all_: f"{50 * all_:.0f} µs"
            )
        )
    return f"{first}\n\n{table(['Natural repeats, on two cores', '0.2.0', 'Now', 'Ratio'], rows)}"


def _own_share(arguments, file):
    """Of the profiler's time, the part that is spent in onoma's own lines."""
    process(sys.executable, "-m", "cProfile", "-o", file, "-m", "onoma", *arguments)
    stats = pstats.Stats(str(file))
    package = str(Path(onoma.__file__).parent)
    own = [times[2] for (path, *_), times in stats.stats.items() if path.startswith(package)]
    return sum(own) / stats.total_tt


def profiles():
    with _scratch() as folder:
        people = write_people(folder / "people.csv", distinct_latin())
        few = write_people(folder / "few.csv", distinct_latin()[: MILLION // 50])
        workbook = workloads.convert(few, folder / "few.xlsx")
        labelled = workloads.write_labelled(folder / "labelled.csv", MILLION // 10)
        by_country = ["tag", people, "--country-column", "country", "-o", folder / "out.csv"]
        jobs = [
            ("`tag`, a workbook", MILLION // 50, ["tag", workbook, "-o", folder / "out.xlsx"]),
            ("`tag --country-column`", MILLION, by_country),
            ("`shares`", MILLION, ["shares", people]),
            ("`evaluate`", MILLION // 10, ["evaluate", labelled]),
        ]
        rows = [
            [
                what,
                f"{size:,}",
                process("onoma", *arguments),
                f"{_own_share(arguments, folder / 'profile'):.0%}",
            ]
            for what, size, arguments in jobs
        ]
    return table(["Command", "Rows", "Time and peak memory", "In onoma's own lines"], rows)


def scaling():
    names = distinct_latin()
    with _scratch() as folder:

        def people(size):
            times = -(-size // BATCH)
            return write_people(folder / "people.csv", names[: size // times], times)

        def tag_as(suffix, size):
            file = workloads.convert(people(size), folder / f"people.{suffix}")
            return process("onoma", "tag", file, "-o", folder / f"out.{suffix}")

        def tag_full_names(size):
            file = write_people(folder / "full.csv", workloads.with_given_names(names[:size]))
            return process("onoma", "tag", file, "--full-name", "-o", os.devnull)

        def labelled(size):
            return workloads.write_labelled(folder / "labelled.csv", size)

        def train(size):
            project = folder / f"project-{size}"
            process("onoma", "init", project, "--data", labelled(size))
            return process("dvc", "exp", "run", "-S", "model=ngram", cwd=project)

        jobs = [
            ("`onoma tag`", BATCH, lambda n: process("onoma", "tag", people(n), "-o", os.devnull)),
            ("`onoma shares`", BATCH, lambda n: process("onoma", "shares", people(n))),
            (
                "`onoma rates`",
                BATCH,
                lambda n: process("onoma", "rates", people(n), "--outcome", "id"),
            ),
            ("`onoma tag --full-name`", MILLION // 10, tag_full_names),
            ("`onoma tag`, Parquet", MILLION // 10, functools.partial(tag_as, "parquet")),
            ("`onoma tag`, JSON Lines", MILLION // 100, functools.partial(tag_as, "jsonl")),
            ("`onoma tag`, xlsx", MILLION // 200, functools.partial(tag_as, "xlsx")),
            (
                "`onoma evaluate`",
                MILLION // 20,
                lambda n: process("onoma", "evaluate", labelled(n)),
            ),
            ("The pipeline, `ngram` on one's own rows", MILLION // 50, train),
        ]
        rows = []
        for what, size, cost_of in jobs:
            small, large = cost_of(size), cost_of(10 * size)
            growth = (
                f"{large.seconds / small.seconds:.1f}×, {large.megabytes / small.megabytes:.1f}×"
            )
            rows.append([what, f"{size:,}", small, large, growth])
    return table(["What", "Rows", "At that size", "At ten times", "Growth in time, memory"], rows)


def _stage_rows(run):
    """A stage lasts from DVC's announcement of it to that of the next."""
    starts = [
        (second, found[1])
        for second, line in run.lines
        if (found := re.match(r"Running stage '(?:.*:)?(\w+)'", line))
    ]
    for (start, stage), (end, _) in itertools.pairwise([*starts, (run.seconds, "")]):
        yield [f"of which `{stage}`", f"{end - start:.0f} s", ""]


def pipeline():
    """A whole run as a user makes it, with both cores."""
    with _scratch() as folder:
        project = folder / "project"
        process("onoma", "init", project)
        (project / "data/downloads").symlink_to(ROOT / "data/downloads")
        run = process(*BOTH_CORES, "dvc", "repro", cwd=project)
    whole = ["`dvc repro`, world corpus", f"{run.seconds:.0f} s", f"{run.megabytes:,.0f} MB"]
    return table(["Run", "Time", "Peak memory"], [whole, *_stage_rows(run)])
