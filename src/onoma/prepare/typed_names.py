"""Reads the names of training rows as prediction reads them: mended, screened, and taken apart."""

import numpy as np
import pandas as pd

from onoma.answers.intake import look_like_full_names, name_reader
from onoma.errors import OnomaError
from onoma.names import text
from onoma.names.batch import encode
from onoma.names.keys import name_keys
from onoma.parsing import screening


def with_names_read(rows: pd.DataFrame, full_name: bool | None) -> pd.DataFrame:
    """The rows with a `status`, and with any full names as `surname` and `given`."""
    if full_name is None and look_like_full_names(rows["surname"].tolist()):
        raise OnomaError(
            "the names are full names. Set data.full_name to true to take them apart, "
            "or to false to learn them whole"
        )
    codes, distinct = pd.factorize(rows["surname"])
    if "given" in rows:
        rows = rows.assign(given=pd.array(screening.screen(rows["given"].tolist())[0], "str"))
    if full_name:
        last, given, status, _ = name_reader().split(distinct.tolist(), "auto")
        surnames = list(last)
        found = pd.Series(pd.array(list(given), "str")[codes], rows.index)
        rows = rows.assign(
            given=rows["given"].replace("", None).fillna(found) if "given" in rows else found
        )
    else:
        surnames, status = screening.screen(distinct.tolist())
    placeholders = screening.are_placeholders(name_keys(encode(surnames))[0])
    status = np.where(placeholders, text.NOT_A_NAME, status * ~text.answered(status))
    return rows.assign(surname=pd.array(surnames, "str")[codes], status=status[codes])
