import functools
import hashlib
import http.server
import io
import json
import os
import pickle
import re
import tarfile
import threading
import zipfile
from collections import Counter

import pandas as pd
import pytest
import yaml
from conftest import ROOT, SHARED, made_up_names, needs_shared, run
from helpers import free_port, set_params, stages_run

from onoma import OnomaError
from onoma.names import text
from onoma.prepare.normalize import MIXED
from onoma.prepare.tutorial import build_tutorial
from onoma.world.atlas import Atlas
from onoma.world.corpus import without_twins
from onoma.world.sources import mimesis, surname_table, wikidata
from onoma.world.sources.downloads import fetch
from onoma.world.sources.name2nat import read_people, rows_of_people
from onoma.world.sources.row import Row

ATLAS = Atlas.read(ROOT / "data")


@pytest.fixture
def mirror(tmp_path):
    """The url and hashes of a small tutorial corpus on loopback."""
    folder = tmp_path / "mirror"
    folder.mkdir()
    for name, label in made_up_names():
        with (folder / f"{label}.txt").open("a", encoding="utf-8") as file:
            print(name, file=file)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield (
            f"http://127.0.0.1:{server.server_port}",
            {f.stem: hashlib.sha256(f.read_bytes()).hexdigest() for f in folder.iterdir()},
        )
        server.shutdown()


def test_only_the_corpus_that_is_pointed_at_is_built(project, mirror):
    url, hashes = mirror
    (project / "data/tutorial.yaml").write_text(yaml.safe_dump({"url": "unused", "sha256": hashes}))
    set_params(project, data__path="data/raw/tutorial.csv")
    result = run(
        "dvc", "repro", "normalize", cwd=project, env=os.environ | {"ONOMA_TUTORIAL_URL": url}
    )
    assert set(stages_run(result)) == {"configure", "data/dvc.yaml:tutorial", "normalize"}
    assert "Kept 210 pairs" in result.stderr


def test_a_tampered_download_is_not_kept(mirror, tmp_path):
    url, hashes = mirror
    with pytest.raises(OnomaError, match="SHA-256"):
        build_tutorial(url, hashes | {"Italian": "0" * 64}, tmp_path / "downloads")
    assert not (tmp_path / "downloads/Italian.txt").exists()


def test_offline_it_says_what_to_put_where_and_then_uses_it(mirror, tmp_path):
    nowhere = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(OnomaError, match=r"Italian\.txt.*put them in .*downloads"):
        build_tutorial(nowhere, mirror[1], tmp_path / "downloads")
    for file in (tmp_path / "mirror").iterdir():
        file.chmod(0o444)  # as on a disc or a shared drive
    assert len(build_tutorial(nowhere, mirror[1], tmp_path / "mirror")) == 210


@needs_shared
def test_the_pinned_hashes_are_those_of_the_real_names():
    hashes = yaml.safe_load((ROOT / "data/tutorial.yaml").read_text())["sha256"]
    assert hashes == {
        file.stem: hashlib.sha256(file.read_bytes()).hexdigest()
        for file in (SHARED / "tutorial/names").iterdir()
    }


SOURCE = {"package": "names", "version": "1.0", "file": "names-1.0.tar.gz"}


@pytest.fixture
def index(tmp_path, mirror, monkeypatch):
    """A package index on loopback, with a source archive whose setup.py must never run."""
    page = tmp_path / "mirror/simple/names"
    page.mkdir(parents=True)
    write_archive(page / SOURCE["file"], {"setup.py": f"open({str(tmp_path / 'ran')!r}, 'w')"})
    (page / "index.html").write_text(f'<a href="{SOURCE["file"]}">{SOURCE["file"]}</a>')
    monkeypatch.setenv("PIP_INDEX_URL", f"{mirror[0]}/simple")
    return SOURCE | {"sha256": hashlib.sha256((page / SOURCE["file"]).read_bytes()).hexdigest()}


def write_archive(path, files):
    with tarfile.open(path, "w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"names-1.0/{name}")
            member.size = len(content.encode())
            archive.addfile(member, io.BytesIO(content.encode()))
    return path


def test_a_source_is_fetched_without_running_it_and_checked(index, tmp_path):
    assert tarfile.is_tarfile(fetch(index, tmp_path / "downloads"))
    assert not (tmp_path / "ran").exists()
    with pytest.raises(OnomaError, match="pinned SHA-256"):
        fetch(index | {"sha256": "0"}, tmp_path / "downloads")


def test_a_failed_download_shows_its_cause_and_no_address(index, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", f"http://user:secret@127.0.0.1:{free_port()}/simple")
    with pytest.raises(
        OnomaError, match=r"could not download names 1.0 .*refused.*put it in"
    ) as error:
        fetch(index, tmp_path / "downloads")
    assert not re.search("secret|127.0.0.1|://", str(error.value))


def test_wikidata_is_read_by_country_and_registers_are_scaled(tmp_path):
    folder = "src/damegender/files/names"
    files = {
        f"{folder}/names_pl/plsurnames.csv": "Nowak,30\nGoncharov/Honcharov,2\nQ123,4\n,9",
        f"{folder}/names_pl/plfemales.csv": "Zofia,7",
        f"{folder}/names_fi/fisurnames.csv": "Korhonen,2000000\nLaine,1000000\nRare,1",
        f"{folder}/names_in/insurnames.csv": "Rao,5",
        "src/damegender/files/inesurnames/surnames.csv": "Secret,9",
    }
    rows = wikidata.read(write_archive(tmp_path / "x.tar.gz", files), ATLAS)
    assert {row[:5] for row in rows} == {
        ("Nowak", "Polish", 30, "", "PL"),
        ("Goncharov", "Polish", 2, "", "PL"),
        ("", "Polish", 7, "Zofia", "PL"),
        ("Korhonen", "Finnish", 10_000, "", "FI"),
        ("Laine", "Finnish", 5000, "", "FI"),
        ("Rao", MIXED, 5, "", "IN"),
    }


def test_a_person_in_both_wikipedia_and_wikidata_counts_once():
    rows = [
        Row("Müller", "German", 3, "Anna", "DE", "name2nat"),
        Row("Muller", "German", 5, "", "DE", "wikidata"),
        Row("Koch", "German", 2, "Jan", "DE", "name2nat"),
        Row("Koch", "German", 1, "", "DE", "wikidata"),
        Row("Koch", "German", 1, "", "AT", "wikidata"),
    ]
    assert without_twins(pd.DataFrame(rows))["count"].tolist() == [3, 2, 2, 1]


def test_a_list_of_mimesis_gives_surnames_and_given_names_of_both_sexes(tmp_path):
    person = {
        "surnames": {"male": ["Nowak", "Górski"], "female": ["Nowak", "Górska"]},
        "names": ["Ewa"],
    }
    with zipfile.ZipFile(tmp_path / "x.whl", "w") as archive:
        archive.writestr("mimesis/datasets/pl/person.json", json.dumps(person))
    polish = Atlas(tuple(origin for origin in ATLAS.origins if origin.name == "Polish"))
    rows = [(row.surname, row.given, row.label) for row in mimesis.read(tmp_path / "x.whl", polish)]
    assert rows == [
        *((n, "", "Polish") for n in ("Górska", "Górski", "Nowak")),
        ("", "Ewa", "Polish"),
    ]


def test_the_tables_agree_with_each_other():
    origins = {origin.name for origin in ATLAS.origins}
    for country in ATLAS.countries:
        assert country.percent.keys() <= origins
        assert 80 <= sum(country.percent.values()) <= 100, country.code
    table = list(surname_table.read(ROOT / "data/surnames.csv"))
    assert {row.label for row in table} <= origins
    assert len({(text.normalize(row.surname), row.label) for row in table}) == len(table)


def test_the_pickle_may_hold_data_only(tmp_path):
    with zipfile.ZipFile(tmp_path / "x.whl", "w") as archive:
        archive.writestr("name2nat/name2nats.pkl", pickle.dumps({"a": print}))
    with pytest.raises(pickle.UnpicklingError, match="refused"):
        read_people(tmp_path / "x.whl")


def test_people_become_surnames():
    people = {
        "Jan van der Berg": ["Dutch"],
        "Louis XIV of France": ["French"],
        "Pelé": ["Portuguese"],
        "John Doe": ["American"],
        "Joseph Chen": ["Chinese"],
        **{f"Joseph Sm{'i' * n}th": ["Manx", "Jamaican"] for n in range(1, 10)},
        "Tom Hardy Jr.": ["English", "British"],
        "Jeff Chang": ["Taiwanese"],
        "Ana Ruiz": ["Mexican"],
        "Luis Ruiz Soto": ["Mexican"],
        **{f"Chang {given}": ["Chinese"] for given in ("Wei", "Li", "Bo", "Yu", "An", "Qi")},
    }
    found = Counter()
    for row in rows_of_people(people, ATLAS):
        found[row.surname, row.label] += row.count * (row.country != "JM")
    assert +found == {
        ("Chang", "Chinese"): 7,
        ("Chen", "Chinese"): 1,
        ("van der Berg", "Dutch"): 1,
        ("Doe", MIXED): 1,
        ("Hardy", "English"): 0.5,
        ("Hardy", MIXED): 0.5,
        ("Ruiz", "Spanish"): 2,
    }
