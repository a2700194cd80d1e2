"""Full names in the forms that lists have, cells that hold no name, and given names as evidence."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import ROOT, made_up_names
from hypothesis import given
from hypothesis import strategies as st

import onoma
from onoma.answers.classifier import scorer_of
from onoma.answers.intake import look_like_full_names
from onoma.names.text import STATUSES
from onoma.sklearn import SurnameClassifier


def surname_of(model, name, order=True):
    return model.predict([name], full_name=order)["origin_surname"][0]


def records(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


@pytest.mark.parametrize(
    ("full_name", "surname"),
    [
        ("Smith, John", "Smith"), ("John Smith", "Smith"), ("Dr. John A. Smith Jr.", "Smith"),
        ("John Smith, Jr.", "Smith"), ("Smith Jr., John", "Smith"), ("Jane Doe, PhD", "Doe"),
        ("Ludwig van Beethoven", "van Beethoven"), ("van der Berg, Anna", "van der Berg"),
        ("Maria de la Cruz", "de la Cruz"), ("Gabriel García Márquez", "García Márquez"),
        ("Juan Carlos Pérez", "Pérez"), ("José Ortega y Gasset", "Ortega y Gasset"),
        ("Kim Jong-un", "Kim"), ("Wang Xiaoming", "Wang"), ("Jeff Chang", "Chang"),
        ("Nguyễn Văn Thiện", "Nguyễn"), ("Kim Smith", "Smith"), ("Lee Harvey Oswald", "Oswald"),
        ("DUPONT Marie", "DUPONT"), ("Smith J.", "Smith"), ("John O. Smith", "Smith"),
        ("Peter Mba", "Mba"), ("Ann Cole MBA", "Cole"), ("Ann Cole, MBA", "Cole"),
        ("Ben Miller", "Miller"), ("Иванов Иван Иванович", "Иванов"), ("王小明", "王"),
        ("山田 太郎", "山田"), ("김민수", "김"), ('William "Bill" Gates', "Gates"), ("Madonna", "Madonna"),
        ("Smith JA", "Smith"), ("SMITH JA", "SMITH"), ("Okafor JAB", "Okafor"), ("Thomas MA", "Thomas"),
        ("Van der Berg J", "Van der Berg"), ("De Luca M.G.", "De Luca"), ("García López JM", "García López"),
        ("Lord JA", "Lord"), ("Smith MD", "Smith"), ("J. R. Smith", "Smith"), ("JR Smith", "Smith"),
        ("Jun WU", "WU"), ("JOHN LEE", "LEE"), ("Marie DE LA TOUR", "DE LA TOUR"), ("De Luca", "De Luca"),
        ("Ada Okafor, MSc, RN", "Okafor"), ("Ada Okafor, DO", "Okafor"), ("Nguyen, Do", "Nguyen"),
        ("Ada Okafor J.D.", "Okafor"), ("Ada Okafor, Ph. D.", "Okafor"), ("Ada Okafor, FAAN", "Okafor"),
        ("Tom Okafor VI", "Okafor"), ("Tom Okafor attorney at law", "Okafor"), ("Tom O Hardy", "Hardy"),
        ("Ada Okafor <ada@example.org>", "Okafor"), ("García López, Juan Carlos", "García López"),
        ("P<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<<<<<<<<<", "ERIKSSON"), ("DE<VRIES<<JAN<<<", "DE VRIES"),
        ("Kim Kardashian", "Kardashian"), ("Lee Van Cleef", "Van Cleef"), ("Kang T. Okafor", "Okafor"),
        ("Nagy Imre", "Nagy"), ("Smith John", "Smith"), ("Charlotte Church", "Church"), ("Jackie Chan", "Chan"),
        ("Rob Holding", "Holding"),
    ],
)  # fmt: skip
def test_the_surname_of_a_full_name(model, full_name, surname):
    assert surname_of(model, full_name) == surname


KINDS = {
    "patronymics": {
        "Сафаров Азиз Каримович": "Сафаров", "Пак Елена Сергеевна": "Пак", "Ivan Petrovich Sidorov": "Sidorov",
        "Aliyeva Leyla Kamal qızı": "Aliyeva", "Tural Namiq oğlu Quliyev": "Quliyev",
        "Юсупов Шерзод Акмал ўғли": "Юсупов", "Жумабаев Нурлан Маратұлы": "Жумабаев",
        "Roman Abramovich": "Abramovich", "Anna Maria Petrovich": "Petrovich",
        "Abramovich Roman Arkadyevich": "Abramovich", "Шевченко Тарас": "Шевченко",
        "Mehmet Ali Davutoğlu": "Davutoğlu", "Asan uulu Bakyt": "Asan uulu",
    },
    "scripts": {
        "内藤健": "内藤", "佐々木希": "佐々木", "林健太郎": "林", "中村ゆり子": "中村", "長谷川　博己": "長谷川",
        "山 田 太 郎": "山田", "鈴木一郎様": "鈴木", "欧阳娜娜": "欧阳", "赵丽": "赵", "陈志强先生": "陈",
        "이서연 님": "이", "남궁민수": "남궁", "山田": "山田", "タナカ タロウ": "タナカ",
        "Wang Xiaoming 王小明": "Wang", "ピーター・パーカー": "パーカー",
    },
    "capitals": {
        "CHO Min Young": "CHO", "Mei Ling NG": "NG", "MARTIN Thomas": "MARTIN", "Jean Martin DUPONT": "DUPONT",
        "A.P.Sharma": "Sharma", "NOWAK.K": "NOWAK", "J.-P. Sartre": "Sartre", "SMITH/JOHN MR": "SMITH",
    },
    "degrees": {
        "Ing. arch. Jana Nováková, DiS.": "Nováková", "Siti Rahayu, S.Farm., Apt.": "Rahayu",
        "Prof. Dr. Ir. H. Agus Salim, S.H., M.Hut.": "Salim", "Helen Parker FRCVS": "Parker",
        "Ahmad Fauzi M.Si": "Fauzi",
        "Klaus Vogel, Dipl.-Kfm.": "Vogel", "Arq. Luis Herrera": "Herrera",
        "Helen Parker CPsychol": "Parker",
        "García López, J.M.": "García López", "Parker, Dr. Helen, PhD": "Parker", "Helen Parker.": "Parker",
    },
    "kinship": {
        "Aisyah binti Kamal": "binti Kamal", "Kumar a/l Raman": "Raman", "Devi d/o Raman": "Raman",
        "Meena Gupta W/O Rajesh Gupta": "Gupta", "Sunita W/O Ganesh Patil": "Patil",
        "Eva Horváth szül. Kovács": "Horváth", "Ann Cole née Mary Smith": "Cole", "Max Born": "Born",
        "Marta Wolska z domu Nowak": "Wolska", "Marta Wolska z d. Nowak": "Wolska",
        "Anil Verma S/O R.K. Gupta": "Verma", "Claire Rossi épouse Moreau": "Moreau",
    },
    "marks": {
        "Mary of York /Neville/ Jr.": "Neville", "/Kim/ Min-jun": "Kim", "Jan /van Dijk/": "van Dijk",
        "الخطيب، أحمد": "الخطيب", "ተስፋዬ፣ አበበ": "ተስፋዬ", "IDD<<MUSTERMANN<<ERIKA": "MUSTERMANN",
        "PAPADOPOULOS<<NIKOS": "PAPADOPOULOS", "V<UTOROSSI<<ANNA": "ROSSI",
    },
    "halves": {
        "María del Pilar Ruiz Gómez": "Ruiz Gómez", "Els Bakker-de Wit": "Bakker-de Wit", "Lê Thị Hoa": "Lê",
        "عبد الرحمن الشريف": "الشريف", "Reza Karim Zadeh": "Karim Zadeh", "Maria Rossi¹": "Rossi",
    },
    "no firms": {
        "Jane Parker, Professor of Law": "Parker", "The Rt Hon Helen Parker MP": "Parker",
        "The Hung Tran": "Tran", "Johann Baptist Mayr": "Mayr", "Ravi Shah, M.Com": "Shah",
        "Ana Luisa M. de Sa": "de Sa",
    },
}  # fmt: skip


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_name(model, kind):
    found = model.predict(list(KINDS[kind]), full_name=True)["origin_surname"]
    assert dict(zip(KINDS[kind], found, strict=True)) == KINDS[kind]


def test_the_shared_cases(model):
    cases = ROOT.parent / "shared/cases/full-names.csv"
    if not cases.exists():
        pytest.skip("../shared/cases is not here")
    rows = pd.read_csv(cases, keep_default_na=False)
    found = model.predict(rows["name"], full_name=True)
    wrong = rows[found["origin_surname"].fillna("") != rows["surname"]]
    # The few that can be read otherwise must have the right origin, or say that they are unsure.
    told = found.loc[wrong.index]
    assert ((told["origin"] == wrong["origin"]) | (told["origin_status"] == "uncertain")).all()
    assert len(wrong) <= 3


@pytest.mark.parametrize(
    ("name", "origin"),
    [
        ("椎名 翔太", "Japanese"),
        ("林 大輔", "Japanese"),
        ("林志强", "Chinese"),
        ("Aisyah binti Yusof", "Malay"),
    ],
)
def test_the_whole_name_settles_the_origin(model, name, origin):
    assert model.rank(name, 1, full_name=True)[0][0] == origin


def test_two_people_and_firms_in_any_script(model):
    cells = [
        "山田太郎、佐藤花子",
        "Juan Pérez y María López",
        "山田, 太郎",
        "北京大学",
        "ООО Ромашка",
    ]
    statuses = model.predict(cells, full_name=True)["origin_status"].tolist()
    assert statuses == ["several-names"] * 2 + ["ok"] + ["not-a-name"] * 2
    split = model.predict(cells[:2], full_name=True, split_names=";")
    assert split["origin_surname"].tolist() == ["山田", "佐藤", "Pérez", "López"]


def test_a_foreign_name_in_those_scripts_is_uncertain(model):
    names = [
        "ピーター・パーカー",
        "ピーター パーカー",
        "卡尔·马克思",
        "마이클 잭슨",
        "タナカ タロウ",
    ]
    statuses = model.predict(names, full_name=True)["origin_status"]
    assert statuses.tolist() == ["uncertain"] * 4 + ["ok"]


def test_close_readings_with_different_origins_are_uncertain_until_the_order_is_given(model):
    names = ["Kim Kilsdonk", "Mori Grylak", "Kim Cattrall", "Kim Zizek", "Bernard Brendan"]
    found, usual, turned = (
        model.predict(names, full_name=order) for order in ("auto", "given-first", "family-first")
    )
    # Where the chosen reading is sure by itself, the doubt is about the order alone.
    chosen = usual.where(usual["origin_surname"] == found["origin_surname"], turned, axis=0)
    doubted = (chosen["origin_status"] == "ok") & (found["origin_status"] == "uncertain")
    assert doubted.any()
    assert (usual["origin"] != turned["origin"])[doubted].all()
    assert (
        model.predict(["Chen Li"], full_name=True)["origin_status"][0] == "ok"
    )  # Chinese either way


@pytest.mark.parametrize("command", ["tag", "shares"])
def test_a_list_in_one_order_is_named_as_such(cli, command):
    def summary(names, *options):
        Path("in.csv").write_text("\n".join(["name", *names]))
        return cli(command, "in.csv", "--full-name", *options).stderr

    usual, turned = ["Maria Rossi"] * 30, ["Wang Xiaoming"] * 30
    assert "add --name-order given-first" in summary(usual + turned[:2])
    assert "add --name-order family-first" in summary(turned)
    assert "--name-order" not in summary(usual + turned)
    assert "--name-order" not in summary(usual, "--name-order", "given-first")


@pytest.mark.parametrize(
    "header", ["氏名", "姓名", "성명", "ФИО", "Ф.И.О.", "apellido_paterno", "family"]
)
def test_headers_of_other_languages(cli, header):
    Path("in.csv").write_text(f"nr,{header},x\n1,Rossi,Ito\n", "utf-8")
    assert records(cli("tag", "in.csv"))[0]["origin"] == "Italian"


def test_a_roster_with_no_spaces_is_known_for_full_names(model):
    assert look_like_full_names(["山田太郎", "佐藤花子", "김민수"])
    assert not look_like_full_names(["佐々木", "長谷川", "ナカムラ"])


def test_name_order_can_be_forced(model):
    assert surname_of(model, "John Smith", "family-first") == "John"
    assert surname_of(model, "Wang Xiaoming", "given-first") == "Xiaoming"


def test_a_model_of_ones_own_takes_full_names_apart_too():
    own = onoma.load(ROOT / "tests/saved_models/1/ngram")
    assert surname_of(own, "Wang Xiaoming") == "Wang"


def test_surnames_of_several_words_are_not_taken_for_full_names(model):
    assert look_like_full_names(["John Smith", "Rossi, Maria", "Wang Xiaoming", "Okafor"])
    assert look_like_full_names(["Smith JA", "Okafor C"])
    assert not look_like_full_names(
        ["van der Berg", "García López", "De Luca", "Smith Jr.", "Al Farsi"]
    )
    assert not look_like_full_names(["Smith, Jr.", "Ó Briain", "Lloyd Webber"])


@pytest.mark.parametrize("cell", [", John Smith, Mary Jones", ", , Smith J, Jones K"])
def test_several_people_after_a_comma_are_several(model, cell):
    assert model.predict([cell], full_name=True)["origin_status"].item() == "several-names"


@given(
    st.lists(
        st.text("aéB' -.,;&<>@{}\\\\()JRI王Ã¼1/・さ", max_size=14)
        | st.text(max_size=30)
        | st.lists(
            st.sampled_from([",", "and", "John", "Smith", "J.", "de", "Dr.", "bin"]), max_size=7
        ).map(" ".join),
        max_size=4,
    )
)
def test_any_text_gets_a_status_and_the_same_alone(model, names):
    together = model.predict(names, full_name=True)
    assert set(together["origin_status"]) <= set(STATUSES)
    for name, status in zip(names, together["origin_status"], strict=True):
        assert model.predict([name], full_name=True)["origin_status"][0] == status


@pytest.mark.parametrize(
    ("garbled", "clean"),
    [
        ("SchrÃ¶der", "Schröder"), ("NÃºÃ±ez", "Núñez"), ("Ð˜Ð²Ð°Ð½Ð¾Ð²", "Иванов"), ("N&uacute;&#241;ez", "Núñez"),
        ("O&apos;Neil", "O'Neil"), (r'Schr{\"o}der', "Schröder"), (r"Dvo{\v{r}}{\'a}k", "Dvořák"),
    ],
)  # fmt: skip
def test_a_garbled_name_gets_the_answer_of_the_clean_one(model, garbled, clean):
    assert np.allclose(model.predict_proba(garbled), model.predict_proba(clean))
    assert surname_of(model, f"Anna {garbled}") == clean


@pytest.mark.parametrize("full_name", [False, True])
def test_what_is_no_name_has_no_origin(model, full_name):
    cells = [
        "CONFIDENTIAL", "Redacted", "LNU", "n/a", "unknown", "#REF!", "[No author listed here]",
        "a@example.org", "Acme Holdings LLC", "Larch Dental, Inc.", "Bank of America", "Smith & Co",
        "ALL OTHER NAMES", "Note: small counts are hidden.", "12 High Street", "University of Leeds",
    ]  # fmt: skip
    found = model.predict(cells, full_name=full_name, bearers=True)
    assert found["origin_status"].tolist() == ["not-a-name"] * len(cells)
    assert found.drop(columns="origin_status").isna().all().all()
    assert [model.rank(cell, full_name=full_name) for cell in cells] == [[]] * len(cells)


def test_real_surnames_that_look_odd_keep_their_answers(model):
    names = [
        "Test",
        "Null",
        "Church",
        "Bank",
        "Co",
        "Sons",
        "The",
        "Na",
        "De Sa",
        "(Smith)",
        "Beníšek",
        "BENÍŠEK",
    ]
    assert model.predict(names, full_name=False)["origin"].notna().all()
    assert (
        model.predict([f"Maria {name}" for name in names[:5]], full_name=True)["origin"]
        .notna()
        .all()
    )


def test_a_remainder_row_stays_out_of_shares(cli):
    Path("in.csv").write_text("name,count\nNAKAMURA,400\nROSSI,100\nALL OTHER NAMES,500\n")
    result = cli("shares", "in.csv", "--weight", "count", "--format", "csv")
    assert float(records(result)[0]["share"]) == pytest.approx(0.8, abs=0.02)
    assert "1 not-a-name" in result.stderr


SEVERAL = ["Rossi N.; Ito K.", "Rossi N, Ito K", "Rossi, N., Ito, K.", "Nora Rossi and Ken Ito"]
SEVERAL += ["Nora Rossi, Ken Ito", "Nora Rossi / Ken Ito"]


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_several_people_in_a_cell(cli, ending):
    cells = [*SEVERAL, "Rossi et al.", "Ann and Tom Ito", "Rossi, Nora"]
    pq.write_table(pa.table({"id": range(len(cells)), "authors": cells}), "in.parquet")
    cli("tag", "in.parquet", "--full-name", "--prefix", "first_", "-o", f"whole.{ending}")
    output = cli(
        "tag",
        f"whole.{ending}",
        "-c",
        "authors",
        "--full-name",
        "--split-names",
        ";",
        "--format",
        "jsonl",
    )
    rows = pd.DataFrame(map(json.loads, output.stdout.splitlines())).astype({"id": int})
    assert rows.groupby("id")["first_origin_status"].first().tolist() == ["several-names"] * 8 + [
        "ok"
    ]
    assert rows.groupby("id")["origin_surname"].agg("|".join).tolist() == [
        *["Rossi|Ito"] * 6, "Rossi", "Ito|Ito", "Rossi",
    ]  # fmt: skip
    assert rows["authors"].unique().tolist() == cells


def test_shares_count_each_of_several_people(cli):
    Path("in.csv").write_text("authors\tyear\nRossi N; Ito K; Abe T; Sato Y\t2020\n")
    found = cli(
        "shares", "in.csv", "--full-name", "--split-names", ";", "--by", "year", "--format", "csv"
    )
    assert (records(found)[0]["origin"], float(records(found)[0]["share"])) == (
        "Japanese",
        pytest.approx(0.75, abs=0.05),
    )


@pytest.mark.parametrize(
    ("name", "origins"),
    [("Nguyen-Schmidt", {"Vietnamese", "German"}), ("Nakamura Kowalski", {"Japanese", "Polish"})],
)
def test_both_parts_of_a_double_surname_show(model, name, origins):
    assert {origin for origin, _ in model.rank(name, 2, full_name=False)} == origins


@pytest.mark.parametrize(
    ("name", "origin"),
    [
        ("Xiaoming Rao", "Chinese"),
        ("Venkata Rao", "Telugu"),
        ("Robert E. Lee", "English"),
        ("Min-jun Lee", "Korean"),
    ],
)
def test_a_given_name_chooses_among_the_surnames_origins(model, name, origin):
    assert model.rank(name, 1, full_name=True)[0][0] == origin


@pytest.mark.parametrize("country", [None, "US"])
@pytest.mark.parametrize("first", ["Daniel", "Kevin", "Maria", "Jennifer"])
def test_a_given_name_does_not_overrule_the_surname(model, first, country):
    found = model.predict(
        ["Kim", "Chen", "Kowalski", "Nguyen", "Patel"], given=[first] * 5, country=country
    )
    assert found["origin"].tolist() == ["Korean", "Chinese", "Polish", "Vietnamese", "Gujarati"]


def test_with_no_given_name_the_answer_is_the_surnames(model):
    alone = model.predict(["Lee"] * 6)
    no_names = [None, "", "R.", "R", "R.E.", "Dr."]
    pd.testing.assert_frame_equal(model.predict(["Lee"] * 6, given=no_names), alone)
    full = model.predict(["R. Lee", "Lee RE", "Lee, R.", "Lee", "Mr Lee", "Lee R"], full_name=True)
    pd.testing.assert_frame_equal(full[list(alone)], alone)
    assert model.predict(["Robert Lee"] * 6, surname_only=True)[list(alone)].equals(alone)


def test_one_column_and_two_give_one_answer(cli):
    Path("in.csv").write_text('first,last,full\nXiaoming,Rao,"RAO, XIAOMING"\n')
    (two,) = records(cli("tag", "in.csv", "-c", "last", "--given-column", "first"))
    (one,) = records(cli("tag", "in.csv", "-c", "full", "--full-name"))
    assert (one["origin"], one["origin_p"]) == ("Chinese", two["origin_p"])
    assert "given name" in cli("explain", "Xiaoming Rao", "--full-name").stdout


def test_given_names_that_cannot_be_used_are_refused(model):
    with pytest.raises(onoma.OnomaError, match="learnt no given names"):
        onoma.load(ROOT / "tests/saved_models/1/ngram").predict(["Lee"], given=["Robert"])
    with pytest.raises(onoma.OnomaError, match="bring their own"):
        model.predict(["Robert Lee"], given=["Robert"], full_name=True)


@pytest.mark.parametrize("family", ["ngram", "mlp"])
def test_ones_own_given_names_and_countries_are_learnt_by_any_family(family, tmp_path):
    home = {"Italian": ("Luca", "IT"), "Japanese": ("Kenji", "Japan"), "Polish": ("Zofia", "POL")}
    rows = [(name, *home[label], label) for name, label in made_up_names()]
    rows += [("Lumo", *home[label], label) for label in home]
    table = pd.DataFrame(rows, columns=["surname", "given", "country", "label"])
    estimator = SurnameClassifier(family, random_state=0).fit(
        table.drop(columns="label"), table["label"]
    )
    assert estimator.score(table, table["label"]) > 0.98
    estimator.classifier_.save(tmp_path / "model")
    saved = onoma.load(tmp_path / "model")
    assert scorer_of(saved).holds_names
    chances = saved.predict_proba(["Lumo"] * 2, given=["Luca", "Zofia"])
    assert chances[0, 0] > 1.5 * chances[1, 0]
    assert saved.predict_proba("Lumo", country="PL")[0, 2] > saved.predict_proba("Lumo")[0, 2]


def test_prose_and_firms_get_no_surname_through_marks_or_scripts(model):
    cells = [
        "李" * 119,
        "本研究基于多年观测资料分析了区域气候变化",
        "李 " * 200,
        "Acme /Holdings/ Ltd",
        "n/a/",
    ]
    cells += [
        "A study of the effects of several common words when they stand together in one long title"
    ]
    assert set(model.predict(cells, full_name=True)["origin_status"]) == {"not-a-name"}
    assert model.predict(["Anna Ro\ud800ssi"], full_name=True)["origin_surname"][0] == "Ro?ssi"
