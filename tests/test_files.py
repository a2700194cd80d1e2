"""Replacing a file or a folder: who may read it afterwards, and what a killed process leaves."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from onoma.files import replacing, replacing_folder, write_text

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and signals")


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def killed(code, folder):
    setup = "import os, sys\nfrom pathlib import Path\nfrom onoma.files import *\n"
    assert subprocess.run([sys.executable, "-c", setup + code], cwd=folder).returncode == -9


def test_a_private_model_stays_private(model, tmp_path):
    folder = tmp_path / "model"
    model.save(folder)
    files = sorted(folder.iterdir())
    assert {mode(folder), *map(mode, files)} == {0o755, 0o644}
    folder.chmod(0o700)
    for file in files:
        file.chmod(0o600)
    files[0].unlink()  # so that one file is new
    model.save(folder)
    assert mode(folder) == 0o700
    assert set(map(mode, files)) == {0o600}


def test_a_draft_is_out_of_others_reach_and_keeps_the_owner(tmp_path):
    target = tmp_path / "out.csv"
    target.write_text("old")
    target.chmod(0o640)
    if os.getuid() == 0:
        os.chown(target, 1234, 5678)
    before = target.stat()
    with replacing(target) as draft:
        assert mode(draft.parent) == 0o700
        draft.write_text("new")
    assert mode(target) == 0o640
    assert (target.stat().st_uid, target.stat().st_gid) == (before.st_uid, before.st_gid)


def test_a_dead_process_s_draft_is_cleared_and_a_live_one_s_is_not(tmp_path):
    killed(
        "with replacing(Path('out.xlsx')) as draft:\n"
        "    (draft.parent / 'tmp-rows').write_text('Rossi')\n"
        "    os.kill(os.getpid(), 9)",
        tmp_path,
    )
    assert list(tmp_path.glob(".partial-*/tmp-rows"))
    with replacing(tmp_path / "a") as draft:
        draft.write_text("a")
        write_text(tmp_path / "b", "b")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]


def test_a_folder_killed_between_its_two_renames_is_put_back(tmp_path):
    write_text(tmp_path / "model/weights", "old")
    killed(
        "Path.replace = lambda *_: os.kill(os.getpid(), 9)\n"
        "with replacing_folder(Path('model')) as draft:\n"
        "    (draft / 'weights').write_text('new')",
        tmp_path,
    )
    assert not (tmp_path / "model").exists()
    write_text(tmp_path / "other", "")
    assert (tmp_path / "model/weights").read_text() == "old"
    assert not list(tmp_path.glob(".partial-*"))


def test_a_folder_interrupted_between_its_two_renames_is_put_back(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    write_text(tmp_path / "model/weights", "old")
    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt), replacing_folder(tmp_path / "model"):
        pass
    assert (tmp_path / "model/weights").read_text() == "old"
