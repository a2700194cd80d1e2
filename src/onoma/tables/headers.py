"""The usual headers of each kind of column."""

import re
from collections.abc import Sequence

from onoma.names.text import LATIN, fold, normalize, script_of

_FOLDED = (LATIN, "Cyrillic", "Greek")  # not the others, or 姓 would be the surname Xing
_ASIDE = re.compile(r"\(.*?\)|\[.*?\]|（.*?）")  # as in "Last name (required)"


def header_key(header: str) -> str:
    form = normalize(_ASIDE.sub("", header[:100]))
    return fold(form) if script_of(max(form, default="a")) in _FOLDED else form.replace(" ", "")


def _keys(listing: str) -> frozenset[str]:
    """Each header is listed as its key: фамилия is familiya, and ФИО is fio."""
    return frozenset(listing.split())


# A kind of column has tiers of headers, the surest first.
Kind = Sequence[frozenset[str]]

SURNAME = (
    _keys(
        "surname surnames lastname lastnames namelast familyname familynames lname nachname "
        "familienname apellido apellidos nomdefamille cognome sobrenome achternaam nazwisko "
        "efternamn etternavn efternavn sukunimi prijmeni priezvisko prezime soyad soyadi "
        "familiya prizvishche apellidopaterno primerapellido vezeteknev eponymo 姓 姓氏 苗字 성 성씨 "
        "اسمالعائلة اللقب نامخانوادگی שםמשפחה उपनाम นามสกุล"
    ),
    _keys(
        "last family name names nom fullname fullnames nombrecompleto nomecompleto nomcomplet nama "
        "namalengkap adsoyad adisoyadi hovaten fio pib 氏名 姓名 名前 성명 이름 الاسم الاسمالكامل"
    ),
    _keys(
        "author authors authorname auteur autor inventor inventors employee customer member "
        "participant"
    ),
)
LABEL = (
    _keys("label labels origin"),
    _keys("language lang nationality ethnicity class category target herkunft origine origen"),
    _keys("country group"),
)
COUNT = (_keys("count counts bearers frequency freq"),)
SPLIT = (_keys("split"),)
# What training data may also say of each person.
DETAILS = {
    "given": _keys("given givenname givennames firstname namefirst forename vorname prenom"),
    "country": _keys("country"),
    "sex": _keys("sex gender"),
    "world_source": _keys("worldsource"),
    "group": _keys("group"),
}
SHARE = (_keys("share shares prior probability proportion percent percentage pct weight count"),)
SURNAME_ENDINGS = ("surname", "lastname", "familyname")  # as in customer_last_name

_OTHER = _keys("id first email city year") | DETAILS["given"]
KNOWN = frozenset().union(*SURNAME, *LABEL, *COUNT, *SPLIT, *SHARE, _OTHER)
# Each of these is also a surname or a likely value, so one of them alone does not make a header.
ALSO_DATA = _keys(
    "last first given lang class label target origen count counts split share prior weight group city "
    "country year id member employee customer participant author inventor autor nama"
)


def mentions_surname(key: str) -> bool:
    """As "Apellido paterno" does, and "surname_rank"."""
    return any(word in key for word in SURNAME[0] if len(word) > 5)
