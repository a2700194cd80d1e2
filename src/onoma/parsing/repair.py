"""Mends garbled names. The libraries are imported only for names that need them, which few lists have."""

import functools
import re

# UTF-8 that was read as a code page: a lead byte's letter, and then a continuation's.
_MOJIBAKE = re.compile("[Â-ï][\x80-\xbfŒœŠšŸŽžƒˆ˜–—‘-„†-•…‰‹›€™]")
# ftfy leaves these, since two capitals could be meant. No language has them together.
_CAPITAL_MOJIBAKE = re.compile("[ÃÄÅ][ŒœŠšŸŽžƒ]")
_ENTITY = re.compile(r"&#?\w+;")
# Only letters go to the LaTeX library. It would run, or drop, anything else after a backslash.
_LATEX_LETTER = re.compile(
    r"\\(ss|ae|AE|oe|OE|aa|AA|dj|DJ|dh|DH|th|TH|ng|NG|[oOlLij])(?![A-Za-z]) ?()"
)
_LATEX_ACCENT = re.compile(r"""\\([`'^"~=.]|[bcdHkruv](?=[ {])) ?\{?([^\W\d_])""")
_LATEX_MARKUP = re.compile(
    r"""
      \\(?:thanks|footnote|inst|orcid\w*|textsuperscript)\{[^{}]*\}  # an aside
    | \\href\{[^{}]*\}                                              # a link's address
    | \\[A-Za-z]+(?=\{) | \{\\[A-Za-z]+\                            # \textbf{Ito} and {\bf Ito}
    | ^[A-Z][A-Z\d_-]+\\(?=[a-z])                                   # the domain of CORP\ito
    | \\(?=\W) | [{}]
    """,
    re.VERBOSE,
)


@functools.lru_cache(maxsize=1024)
def _letter(command: str, base: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    return str(LatexNodes2Text().latex_to_text(f"\\{command}{{{base}}}"))


def _without_latex(cell: str) -> str:
    for pattern in (_LATEX_LETTER, _LATEX_ACCENT, _LATEX_ACCENT):  # Vietnamese stacks two accents
        cell = pattern.sub(lambda found: _letter(*found.groups()), cell)
    return _LATEX_MARKUP.sub("", cell).replace("~", " ")


def repaired(cell: str) -> str:
    if _MOJIBAKE.search(cell) or _ENTITY.search(cell):
        import ftfy

        cell = ftfy.fix_text(cell, normalization=None, uncurl_quotes=False, unescape_html=True)
        cell = _CAPITAL_MOJIBAKE.sub(lambda found: found[0].encode("cp1252").decode(), cell)
    return _without_latex(cell) if "\\" in cell or "{" in cell else cell
