"""Time through each door, beside its peer, on one thread each."""

import functools
import inspect
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import peers
from common import DATA, ORIGINS, ROOT, params, read, side_by_side, table, timed, world_rows

import onoma
from onoma.prepare.enrich import enrich_rows
from onoma.prepare.normalize import merge_duplicates
from onoma.prepare.split import split_rows
from onoma.training.examples import Examples, Validation
from onoma.training.ngram.fit import fit_ngram

MILLION = 1_000_000
_PARENT_SCRIPT = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""
_PEER_SCRIPT = f"""
import sys, fasttext, pandas as pd
from anyascii import anyascii
{inspect.getsource(peers.prepare)}
table = pd.read_csv(sys.argv[2], dtype=str, keep_default_na=False)
labels, chances = fasttext.load_model(sys.argv[1]).predict([prepare(name) for name in table["surname"]])
table["origin"], table["origin_p"] = [label[0][9:] for label in labels], [chance[0] for chance in chances]
table.to_csv(sys.argv[3], index=False)
"""


def _respliced(names, size, chance):
    """No source has a million surnames, so the real ones are joined by halves of two of one label and script."""
    found = dict.fromkeys(names["surname"])
    groups = [
        group.to_numpy()
        for _, group in names.groupby(["label", names["surname"].str[0] < "\u0370"])["surname"]
    ]
    while len(found) < size:
        for group in groups:
            found.update(
                dict.fromkeys(
                    a[: len(a) // 2 + 1] + b[len(b) // 2 + 1 :]
                    for a, b in zip(group, chance.permutation(group), strict=True)
                )
            )
    return [str(name) for name in chance.permutation(np.array(list(found), object))[:size]]


@functools.cache
def name_lists():
    chance, wikidata = np.random.default_rng(0), read("large/wikidata-citizenship.csv.gz")
    latin = _respliced(wikidata[wikidata["surname"] < "\u0370"], MILLION, chance)
    world = world_rows()
    native = _respliced(
        world[world["surname"] >= "\u0370"].drop_duplicates("surname"), MILLION // 4, chance
    )
    mixed = chance.permutation(np.array(latin[: MILLION - len(native)] + native, object))
    repeats = wikidata["surname"].sample(
        MILLION, replace=True, weights=wikidata["count"], random_state=0
    )
    lists = {
        "distinct, Latin": latin,
        "distinct, a quarter in other scripts": mixed,
        "natural repeats": repeats,
    }
    return {
        kind: "\n".join(names).split("\n") for kind, names in lists.items()
    }  # fresh strings, as from a file


def write_people(path, names, times=1):
    for turn in range(times):
        # Another last letter each turn keeps the names distinct.
        rows = pd.DataFrame(
            {
                "id": np.arange(len(names)),
                "surname": [name + " aeioulnrs"[turn].strip() for name in names],
                "city": "Leeds",
            }
        )
        rows.to_csv(path, index=False, mode="a" if turn else "w", header=not turn)
    return path


def process(*command, cwd=None):
    """Seconds and peak megabytes. A small parent starts it, since a child inherits its parent's peak."""
    result = subprocess.run(
        [sys.executable, "-c", _PARENT_SCRIPT, *map(str, command)],
        cwd=cwd,
        capture_output=True,
        text=True,
        check=False,
    )
    assert not result.returncode, result.stderr
    return np.array(result.stdout.split(), float)


def _processes(*commands, rounds):
    return np.median(
        [[process(*command)[0] for command in commands] for _ in range(rounds)], axis=0
    )


def _fitting():
    raw, settings = merge_duplicates(world_rows(), ["label", "form"]), params()
    rows = enrich_rows(world_rows(), set(), ORIGINS, settings.enrich, 0)
    tables = split_rows(world_rows(), 0.15, 0.15, 0.03, 0).tables

    def ours():
        examples = Examples.of(rows, sorted(rows["label"].unique()))
        validation = Validation.of(tables["val"], tables["val_people"], examples.labels)
        fit_ngram(settings.settings("ngram"), examples, validation, seed=0, verbose=False)

    peer, peer_time = timed(
        lambda: peers.FastText(raw["surname"], raw["label"], raw["count"], **peers.WORLD_FASTTEXT)
    )
    return peer.model, peer_time, timed(ours)[1]


def _in_python(fasttext):
    model = onoma.load()
    for size, target, rounds in ((MILLION, "5×", 3), (1000, "3×", 41)):
        for kind, names in name_lists().items():
            names = names[:size]
            theirs, ours = side_by_side(
                lambda names=names: fasttext.predict([peers.prepare(name) for name in names], k=3),
                functools.partial(model.predict, names, 3),
                rounds=rounds,
            )
            yield [
                f"`predict`, {size:,} names: {kind}",
                f"{size / theirs:,.0f} /s",
                f"{size / ours:,.0f} /s",
                f"**{theirs / ours:.1f}×** the speed",
                target,
            ]
    for kind, names in name_lists().items():
        names = names[:20_000]
        theirs, ours = side_by_side(
            lambda names=names: [fasttext.predict(peers.prepare(name), k=3) for name in names],
            lambda names=names: [model.rank(name, 3) for name in names],
        ) / len(names) * 1e6  # fmt: skip
        yield [
            f"`rank`, one name: {kind}",
            f"{theirs:.0f} µs",
            f"{ours:.0f} µs",
            f"**{ours / theirs:.1f}×** the time",
            "3× at most",
        ]


def against_peers():
    fasttext, their_fit, our_fit = _fitting()
    rows = list(_in_python(fasttext))
    with tempfile.TemporaryDirectory() as scratch:
        model, people, out = (
            Path(scratch) / name for name in ("fasttext.bin", "people.csv", "out.csv")
        )
        fasttext.save_model(str(model))
        for kind, names in name_lists().items():
            write_people(people, names)
            theirs, ours = _processes(
                [sys.executable, "-c", _PEER_SCRIPT, model, people, out],
                ["onoma", "tag", people, "-o", out],
                rounds=3,
            )
            rows.append(
                [
                    f"`onoma tag`, 1,000,000 rows: {kind}",
                    f"{theirs:.1f} s",
                    f"{ours:.1f} s",
                    f"**{theirs / ours:.1f}×** the speed",
                    "4×",
                ]
            )
    theirs, ours = _processes(
        [sys.executable, "-c", "import numpy"], ["onoma", "predict", "Nakamura"], rounds=21
    )
    rows.append(
        [
            "`onoma predict Nakamura`, beside `import numpy`",
            f"{1000 * theirs:.0f} ms",
            f"{1000 * ours:.0f} ms",
            f"**{ours / theirs:.1f}×** the time",
            "3× at most",
        ]
    )
    rows.append(
        [
            "Fitting `ngram` on the world corpus, cleaning aside",
            f"{their_fit:.1f} s",
            f"{our_fit:.1f} s",
            f"**{their_fit / our_fit:.1f}×** the speed",
            "1×",
        ]
    )
    return table(["What", "Peer", "onoma", "Ratio", "Goal"], rows)


def _growth(what, small, large):
    return [
        what,
        *(f"{seconds:.1f} s, {peak:,.0f} MB" for seconds, peak in (small, large)),
        "{:.1f}×, {:.1f}×".format(*(large / small)),
    ]


def _project_costs(folder, rows):
    rows.to_csv(folder.with_suffix(".csv"), index=False)
    process("onoma", "init", folder, "--data", folder.with_suffix(".csv"))
    return process("dvc", "repro", cwd=folder)


def scaling():
    names, rows = name_lists()["distinct, Latin"], []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, large = (
            write_people(folder / "small.csv", names),
            write_people(folder / "large.csv", names, 10),
        )
        for command in (["tag", "-o", os.devnull], ["shares"]):
            rows.append(
                _growth(
                    f"`onoma {command[0]}`, 1,000,000 distinct names",
                    *(process("onoma", *command, file) for file in (small, large)),
                )
            )
        for suffix, size in (("parquet", MILLION), ("jsonl", 100_000), ("xlsx", 100_000)):
            costs = []
            for part in (size // 10, size):
                process(
                    "onoma",
                    "tag",
                    write_people(small, names[:part]),
                    "-o",
                    folder / f"in.{suffix}",
                    "--prefix",
                    "old_",
                )
                costs.append(
                    process("onoma", "tag", folder / f"in.{suffix}", "-o", folder / f"out.{suffix}")
                )
            rows.append(_growth(f"`onoma tag`, {suffix}, {size // 10:,} rows", *costs))
        full = [f"Maria {name}" for name in names]
        rows.append(
            _growth(
                "`onoma tag --full-name`, 100,000 rows",
                *(
                    process("onoma", "tag", write_people(small, full[:n]), "--full-name")
                    for n in (100_000, MILLION)
                ),
            )
        )

        labelled = merge_duplicates(world_rows(), ["label", "form"])[
            ["surname", "label", "count"]
        ].sample(frac=1, random_state=0)
        labelled[:30_000].to_csv(small, index=False)
        labelled[:300_000].to_csv(large, index=False)
        rows.append(
            _growth(
                "`onoma evaluate`, 30,000 rows",
                *(process("onoma", "evaluate", file) for file in (small, large)),
            )
        )
        rows.append(
            _growth(
                "`onoma explain`, 10 letters",
                *(process("onoma", "explain", "Kowalewski" * n) for n in (1, 10)),
            )
        )
        chance = np.random.default_rng(0)
        tenfold = pd.concat(
            [labelled]
            + [
                labelled.assign(
                    surname=labelled["surname"].str[:-2]
                    + labelled.groupby("label")["surname"].transform(chance.permutation).str[-3:]
                )
                for _ in range(9)
            ]
        )
        rows.append(
            _growth(
                f"`dvc repro`, {len(labelled):,} rows of one's own",
                _project_costs(folder / "once", labelled),
                _project_costs(folder / "tenfold", tenfold),
            )
        )
    return table(["What", "At that size", "At ten times", "Growth in time, memory"], rows)


def pipeline():
    """Whole runs as a user makes them, with both cores."""
    rows, both_cores = [], ["env", "-u", "OMP_NUM_THREADS", "-u", "OPENBLAS_NUM_THREADS"]
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch) / "project"
        process("onoma", "init", project)
        (project / "data/downloads").symlink_to(ROOT / "data/downloads")

        def measure(what, *command):
            seconds, peak = process(*both_cores, *command, cwd=project)
            rows.append([what, f"{seconds:.0f} s", f"{peak:,.0f} MB"])

        measure("`dvc repro`, world corpus, from the three wheels", "dvc", "repro")
        for stage in (
            "world",
            "normalize",
            "split",
            "enrich",
            "vectorize",
            "train",
            "calibrate",
            "evaluate",
        ):
            measure(f"of which `{stage}`", sys.executable, f"stages/{stage}.py")
        for family in ("gru", "hybrid"):
            measure(
                f"then `dvc exp run -S model={family}`",
                "dvc",
                "exp",
                "run",
                "-S",
                f"model={family}",
            )
        for data, families in (
            ("tutorial/names", ("hybrid",)),
            ("large/wikidata-citizenship.csv.gz", ("ngram",)),
        ):
            for family in families:
                measure(
                    f"`{family}` on {data}",
                    "dvc",
                    "exp",
                    "run",
                    "-S",
                    f"model={family}",
                    "-S",
                    f"data.path={DATA.resolve() / data}",
                )
    return table(["Run", "Time", "Peak memory"], rows)
