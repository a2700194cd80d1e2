import functools
import hashlib
import http.server
import os
import pickle
import re
import threading
import zipfile

import pytest
import yaml
from conftest import ROOT, SHARED, made_up_names, needs_shared, run
from helpers import free_port, set_params, stages_run

from onoma import OnomaError
from onoma.corpora.origins import read_origins
from onoma.corpora.people import read_people, surnames_of_people
from onoma.corpora.tutorial import build_tutorial
from onoma.corpora.wheels import fetch_wheel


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
    assert stages_run(result) == ["data/dvc.yaml:tutorial", "normalize"]
    assert "Kept 210 spellings" in result.stderr


def test_a_tampered_download_is_not_kept(mirror, tmp_path):
    url, hashes = mirror
    with pytest.raises(OnomaError, match="SHA-256"):
        build_tutorial(url, hashes | {"Italian": "0" * 64}, tmp_path / "downloads")
    assert not (tmp_path / "downloads/Italian.txt").exists()


def test_offline_it_says_what_to_put_where_and_then_uses_it(mirror, tmp_path):
    nowhere = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(OnomaError, match=r"Italian\.txt.*put them in .*downloads"):
        build_tutorial(nowhere, mirror[1], tmp_path / "downloads")
    assert len(build_tutorial(nowhere, mirror[1], tmp_path / "mirror")) == 210


@needs_shared
def test_the_pinned_hashes_are_those_of_the_real_names():
    hashes = yaml.safe_load((ROOT / "data/tutorial.yaml").read_text())["sha256"]
    assert hashes == {
        file.stem: hashlib.sha256(file.read_bytes()).hexdigest()
        for file in (SHARED / "tutorial/names").iterdir()
    }


def test_a_wheel_that_is_wrong_or_out_of_reach(tmp_path, monkeypatch):
    (tmp_path / "faker-40.83.0-py3-none-any.whl").write_bytes(b"tampered")
    with pytest.raises(OnomaError, match="pinned SHA-256"):
        fetch_wheel("faker", tmp_path)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(OnomaError, match=r"could not download mimesis.*put it in"):
        fetch_wheel("mimesis", tmp_path)


def test_a_failed_download_shows_its_cause_and_no_address(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", f"http://user:secret@127.0.0.1:{free_port()}/simple")
    for variable in ("PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS"):
        monkeypatch.delenv(variable, raising=False)
    with pytest.raises(OnomaError, match="refused") as failure:
        fetch_wheel("mimesis", tmp_path)
    assert not re.search("secret|127.0.0.1|://", str(failure.value))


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
        "Tom Hardy Jr.": ["English", "British"],
        "Jeff Chang": ["Taiwanese"],
        "Ana Ruiz": ["Mexican"],
        "Luis Ruiz Soto": ["Mexican"],
        **{f"Chang {given}": ["Chinese"] for given in ("Wei", "Li", "Bo", "Yu", "An", "Qi")},
    }
    found = [row[:2] for row in surnames_of_people(people, read_origins(ROOT / "data/origins.csv"))]
    assert found == [
        *[("Chang", "Chinese")] * 7,
        ("van der Berg", "Dutch"),
        ("Hardy", "English"),
        ("Ruiz", "Spanish"),
        ("Ruiz", "Spanish"),
    ]
