"""A long list gets the answers of a short one, however its repeats are found and its work is shared."""

import io
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pandas as pd
import pytest
from conftest import made_up_names, run
from hypothesis import given
from hypothesis import strategies as st

from onoma.answers.scorer import Scorer

SURNAMES = ["Lee", "LEE", "Nakamura", "García López", "Acme Ltd", "", None, "NA", "Иванов", 1, True]
CORES = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}


@given(
    st.lists(
        st.tuples(
            st.sampled_from(SURNAMES),
            st.sampled_from(["Ann", "Min-jun", "Ann Xiaoming", "Dr.", None]),
            st.sampled_from(["US", "KR", None]),
        ),
        min_size=1,
        max_size=7,
    ),
    st.booleans(),
)
def test_each_row_keeps_its_own_answer_among_repeats(model, rows, full_name):
    def answers(own):
        surnames, firsts, countries = map(list, zip(*own, strict=True))
        if full_name:
            names = [f"{first} {last}" for first, last in zip(firsts, surnames, strict=True)]
            return model.predict(names, 1, full_name=True, country=countries)
        return model.predict(surnames, 1, full_name=False, given=firsts, country=countries)

    together = answers(rows).astype(object).fillna(-1).to_numpy().tolist()
    for row, found in zip(rows[:3], together, strict=False):
        assert found == pytest.approx(
            answers([row]).astype(object).fillna(-1).iloc[0].tolist(), abs=1e-5
        )


@pytest.mark.parametrize("options", [{}, {"given": True}, {"country": True}, {"full_name": True}])
def test_a_repeated_surname_is_scored_once(model, monkeypatch, options):
    scored, chance, surnames = [], random.Random(0), [name for name, _ in made_up_names()]
    monkeypatch.setattr("onoma.parsing.people.BATCH_SIZE", 64)
    of_surnames = Scorer._of_surnames
    monkeypatch.setattr(
        Scorer, "_of_surnames", lambda self, names: scored.extend(names) or of_surnames(self, names)
    )
    names, firsts = (
        chance.choices(surnames, k=40_000),
        chance.choices(["Anna", "Maria", "John"], k=40_000),
    )
    columns = {
        "given": firsts,
        "country": chance.choices(["US", "DE"], k=40_000),
        "full_name": True,
    }
    if "full_name" in options:
        names = [f"{last}, {first}" for first, last in zip(firsts, names, strict=True)]
    assert len(model.predict(names, **{name: columns[name] for name in options})) == 40_000
    assert set(scored) == set(surnames)
    assert len(scored) < len(surnames) + 10  # one may lie across the border of two batches


def _write_long(path, size):
    chance, names = random.Random(0), made_up_names()
    rows = (
        f"{n},{chance.choice(['Anna', 'Ken', 'Dr. J.'])} {chance.choice(names)[0]},{n % 3},{n % 2}\n"
        for n in range(size)
    )
    path.write_text("id,name,year,won\n" + "".join(rows), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    "command", [["tag"], ["rates", "--outcome", "won", "--by", "year", "--format", "csv"]]
)
def test_workers_give_what_one_process_gives(tmp_path, command):
    arguments = ["onoma", *command, _write_long(tmp_path / "in.csv", 200_000), "--full-name"]
    alone, shared = run(*arguments), run(*arguments, env=CORES)
    assert (shared.stdout, shared.stderr) == (alone.stdout, alone.stderr)
    assert "200,000 rows" in shared.stderr


def test_a_fault_late_in_a_long_file_leaves_no_output(tmp_path):
    file = _write_long(tmp_path / "in.csv", 200_000)
    file.write_text(file.read_text(encoding="utf-8") + "1,2,3,4,5\n", encoding="utf-8")
    result = run(
        "onoma", "tag", file, "--full-name", "-o", tmp_path / "out.csv", env=CORES, check=False
    )
    assert "line 200002" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


@pytest.mark.skipif(
    not Path("/proc/self/task").exists() or (os.cpu_count() or 1) < 2, reason="nothing forks here"
)
def test_workers_end_with_a_command_that_is_killed(tmp_path):
    command = ["onoma", "tag", _write_long(tmp_path / "in.csv", 400_000), "--full-name"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=CORES
    ) as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        while not children.read_text():
            assert process.stdout.read(1 << 16)
        time.sleep(0.1)
        process.send_signal(signal.SIGKILL)
        process.communicate(
            timeout=30
        )  # it would wait for ever on a worker that kept the pipe open


def test_evaluate_gives_the_same_figures_piece_by_piece(cli, monkeypatch):
    chance, names = (
        random.Random(0),
        [*made_up_names(), ("Lee", "Korean"), ("Lee", "English"), ("Rao", "India")],
    )
    rows = [
        f"{name},{label if chance.random() < 0.8 else 'Nordic'},{chance.randint(0, 5)}\n"
        for name, label in chance.choices(names, k=900)
    ]
    Path("in.csv").write_text("surname,label,n\n" + "".join(rows), encoding="utf-8")

    def figures():
        results = [
            cli("evaluate", "in.csv", "--format", "csv", *more) for more in ([], ["--weight", "n"])
        ]
        return pd.concat(pd.read_csv(io.StringIO(result.stdout)) for result in results)

    whole = figures()
    monkeypatch.setattr("onoma.tables.delimited.CHUNK_ROWS", 50)
    pd.testing.assert_frame_equal(figures(), whole, atol=2e-4)
    assert whole["rows"].iloc[0] == len({row.rpartition(",")[0] for row in rows})
