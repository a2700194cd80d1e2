"""onoma beside the tools that users know, each in an environment of its own and on its own classes."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import lists
import numpy as np
import pandas as pd
from common import ROOT, read, table, timed
from scoring import ATLAS

import onoma

_NEEDS = {
    "ethnicolr": ["ethnicolr==0.9.8", "pandas<2.2", "setuptools<80"],
    "ethnicseer": ["ethnicseer==0.1.2", "setuptools<80"],
    "name2nat": ["name2nat==0.5.1", "flair==0.15.1", "torch==2.13.0"],
}
# Which of our origins and groups each class takes in.
_CLASSES = {
    "ethnicolr": {
        "EastAsian": "Chinese|Korean|Vietnamese|Thai|Khmer", "Japanese": "Japanese",
        "IndianSubContinent": "South Asian", "Muslim": "Arabic|Persian|Kurdish|Turkish|Azerbaijani",
        "Africans": "Western African|Eastern African|Southern African|Central African",
        "British": "British and Irish", "EastEuropean": "Slavic|Baltic|Hungarian|Romanian",
        "Jewish": "Hebrew", "French": "French", "Germanic": "Continental Germanic",
        "Hispanic": "Iberian", "Italian": "Italian", "Nordic": "Nordic|Finnish",
    },
    "ethnicseer": {
        "mea": "Arabic|Persian", "chi": "Chinese", "eng": "English|Scottish|Welsh", "frn": "French",
        "vie": "Vietnamese", "spa": "Spanish|Basque|Catalan", "ita": "Italian", "ger": "German",
        "jap": "Japanese", "rus": "Russian", "ind": "South Asian", "kor": "Korean",
    },
}  # fmt: skip
_PARENTS = {
    "South Asian": "Hindi",
    "Nigerian": "Yoruba",
}  # players' labels that are no origin of ours
_BALANCES = (0, 0.25, 0.5, 0.75, 1)


def _python(peer):
    folder = ROOT / ".venv/peers" / peer
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *_NEEDS[peer]], check=True)
        (folder / "ready").touch()
    return folder / "bin/python"


def _run(peer, people):
    with tempfile.TemporaryDirectory() as scratch:
        source, target = Path(scratch, "people.json"), Path(scratch, "result.json")
        source.write_text(people[["given", "surname"]].to_json(orient="values"), encoding="utf-8")
        script = Path(__file__).with_name("run_peer.py")
        one_thread = ["env", "TF_NUM_INTRAOP_THREADS=1", "TF_NUM_INTEROP_THREADS=1"]
        subprocess.run(
            [*one_thread, _python(peer), "-P", script, peer, source, target],
            check=True,
            capture_output=True,
        )
        result = json.loads(target.read_text(encoding="utf-8"))
    return pd.DataFrame(result["chances"], people.index, result["classes"]), result["seconds"]


def _on_shared_classes(peer, chances, model):
    """Its probabilities, and each origin's class. name2nat's nationalities become their main origins."""
    if peer in _CLASSES:
        class_of = {
            origin: name
            for name, members in _CLASSES[peer].items()
            for origin in model.labels
            if {origin, model.groups[origin]} & set(members.split("|"))
        }
        return chances, class_of
    coarse = lists.categories(model, False)
    main = {
        name: coarse[next(iter(own.percent))] for own in ATLAS.countries for name in own.demonyms
    }
    chances = chances.T.groupby(main).sum().T
    return chances, {origin: coarse[origin] for origin in model.labels if coarse[origin] in chances}


def against():
    model, players = onoma.load(), read("outside/players.csv")
    sets = {
        "players": players.assign(origins=players["label"].replace(_PARENTS)),
        "true-origins": read("outside/true-origins.csv"),
    }
    people = pd.concat(sets)

    def ours():
        return model.predict_proba(people["surname"], given=people["given"], full_name=False)

    ours()
    accuracy, speed = [], []
    for peer in _NEEDS:
        chances, seconds = _run(peer, people)
        own, own_seconds = timed(ours)
        speed.append(
            [
                peer,
                f"{len(people) / seconds:,.0f}",
                f"{len(people) / own_seconds:,.0f}",
                f"**{seconds / own_seconds:.0f}×**",
            ]
        )
        chances, class_of = _on_shared_classes(peer, chances, model)
        own = pd.DataFrame(own, people.index, model.labels).fillna(0)
        accepted = people["origins"].map(
            lambda cell, of=class_of: {of[o] for o in cell.split("|") if o in of}
        )
        for name in sets:
            right = accepted[name][accepted[name].map(bool)]

            def share(answers, right=right):
                return 100 * np.mean(
                    [answer in own for answer, own in zip(answers[right.index], right, strict=True)]
                )

            theirs = chances.loc[name]
            tried = [share((theirs / theirs.mean() ** power).idxmax(axis=1)) for power in _BALANCES]
            first = share(own.loc[name].idxmax(axis=1).map(class_of))
            summed = share(own.loc[name].T.groupby(class_of).sum().idxmax())
            figures = (f"{value:.1f}" for value in (tried[0], max(tried), first, summed))
            accuracy.append([peer, len(set(class_of.values())), name, f"{len(right):,}", *figures])
    header = [
        "Peer",
        "Classes",
        "Set",
        "Rows",
        "As it comes",
        "At its best",
        "onoma's first origin",
        "onoma, summed by class",
    ]
    return f"{table(header, accuracy)}\n\n{table(['Peer', 'Its names a second', 'Ours', 'Ratio'], speed)}"
