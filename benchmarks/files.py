"""How often lists of surnames in a code page are read rightly."""

import io

import numpy as np
import pandas as pd
from common import read, table, world_surnames

from onoma import OnomaError
from onoma.tables.decoding import detect_encoding

_CODE_PAGES = {
    "cp1252": "Spain France Germany Portugal Sweden Norway Italy Iceland",
    "cp1250": "Poland Czechia Hungary Croatia Slovenia",
    "cp1254": "Turkey",
    "cp1257": "Lithuania Latvia Estonia",
    "cp1251": "Russian Ukrainian",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "gbk": "Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
# What Excel saves as "CSV (Macintosh)" and "CSV (MS-DOS)".
_OLD_CODE_PAGES = {
    "mac-roman": "Spain France Germany Portugal Sweden Norway Italy",
    "cp850": "Spain France Germany Portugal Sweden Norway Italy",
    "mac-latin2": "Poland Czechia Hungary",
    "cp852": "Poland Czechia Hungary",
    "cp857": "Turkey",
    "mac-cyrillic": "Russian",
    "cp866": "Russian",
}


def _outcome(names, encoding):
    text = "id,surname\r\n" + "".join(f"{n},{name}\r\n" for n, name in enumerate(names))
    try:
        found = detect_encoding(io.BytesIO(text.encode(encoding)), "")
    except OnomaError:
        return "stopped"
    return "right" if text.encode(encoding).decode(found, "replace") == text else "misread"


def encodings():
    world = world_surnames()
    native = world[world["surname"] >= "\u0370"]
    names = pd.concat([read("large/wikidata-citizenship.csv.gz"), native])
    chance, results = np.random.default_rng(20), []
    for encoding, labels in (_CODE_PAGES | _OLD_CODE_PAGES).items():
        for label in labels.split():
            own = names["surname"][names["label"] == label]
            own = np.array(
                [name for name in own if name.encode(encoding, "replace").decode(encoding) == name]
            )
            for size in (10, 50, 200, 2000) * 25:
                drawn = chance.choice(own, size)
                results.append((encoding, size, _outcome(drawn, encoding)))
                if size == 200 and encoding in _CODE_PAGES:
                    loud = [
                        name.upper().encode(encoding, "ignore").decode(encoding) for name in drawn
                    ]
                    results.append(("capitals", size, _outcome(loud, encoding)))
    results = pd.DataFrame(results, columns=["encoding", "size", "outcome"])
    long = results[results["size"] >= 50]
    kinds = {
        "Windows code pages, 50 to 2,000 rows": long[long["encoding"].isin(_CODE_PAGES)],
        "of which Western European, in cp1252": long[long["encoding"] == "cp1252"],
        "Windows code pages, 200 rows in capitals": long[long["encoding"] == "capitals"],
        "Macintosh and MS-DOS, 50 to 2,000 rows": long[long["encoding"].isin(_OLD_CODE_PAGES)],
        "Any of these, 10 rows": results[results["size"] == 10],
    }
    outcomes = ("right", "stopped", "misread")
    return table(
        ["Lists", "Read rightly", "Stopped", "Silently misread"],
        [
            [kind, *(f"{(part['outcome'] == outcome).mean():.1%}" for outcome in outcomes)]
            for kind, part in kinds.items()
        ],
    )
