"""Reading a text down to what carries meaning, so that its form can be left aside."""

import regex

from .characters import UNSPACED, normalise, without_emphasis

_LETTER = rf"(?:(?![{UNSPACED}])[\p{{L}}\p{{M}}])"
_LONE = rf"(?<!{_LETTER}){_LETTER}(?!{_LETTER})"  # a variable or an initial
_RESPELLINGS = [
    (regex.compile(pattern, regex.MULTILINE), replacement)
    for pattern, replacement in (
        (r"^ *(?:#{1,6} |[-*•] (?=\p{L}{2}))", ""),  # a heading or a bullet
        (r"""(?<![\w)])(["'])(.{1,500}?)\1(?!\w)""", r"\2"),
        (r"\A\$(.+)\$\Z|\A\\\((.+)\\\)\Z", r"\1\2"),  # LaTeX's marks around a formula
        (r"(?<!&)&(?!&)", " and "),
        (r"(\p{Sc})-(?=[\d.])", r"-\1"),
        (r"\b(\d{4})([/.])(\d\d)\2(\d\d)\b", r"\1-\3-\4"),
        (
            r"(?<![\d.]|\d,)[1-9]\d{0,2}(?:,\d{2,3}){0,20},\d{3}(?!,?\d)",
            lambda number: number[0].replace(",", ""),
        ),
        (r"(?<![\w.)])\.(?=\d)", "0."),
    )
]
_FORMULA = regex.compile(
    rf"[+*^=<>]|(?:\d|\)|{_LONE}) ?[-/] ?(?:\d|\(|{_LONE})|[(\[]-?[\d.]++, ?-?[\d.]++[)\]]"
    rf"|{_LONE}'*\(|\A\P{{L}}*\Z"
)
_TOKEN = regex.compile(
    rf"(?P<word>{_LETTER}+)|(?P<number>\d+(?:\.\d+)*)"
    # A hyphen or a slash that joins words, as in e-mail, COVID-19, 5-year and AC/DC.
    rf"|(?P<joint>(?<={_LETTER}{{2}})(?:-(?=\w)|/(?={_LETTER}{{2}}))|(?<=\w)-(?={_LETTER}{{2}})"
    rf"|(?<={_LETTER}{{2}} ?)(?:--|-| ?/) (?={_LETTER}{{2}})|(?<={_LETTER})--(?={_LETTER}))"
    rf"|(?P<tie>(?<={_LETTER})['_.](?={_LETTER})|(?<={_LONE})\. (?={_LONE}))"
    rf"""|(?P<symbol>[{UNSPACED}\p{{S}}\p{{N}}%‰#&*/\\@§-]|!(?==)|(?<![\w!?])!(?=[\w(])"""
    rf"""|(?<=\d)(?::(?=\d)|['"](?!\p{{L}}))|(?<=\d ?)·(?= ?\d))"""
    rf"|(?P<in_formula>[()\[\]{{}}]|(?<=\d|\)|{_LONE})!|(?<={_LONE}'*)')"
)
_SPACE, _OPTIONAL = " ", ""


def read_alike(one: str, other: str) -> bool:
    """Whether both have the same characters of meaning, with gaps that agree."""
    (ours, our_gaps), (theirs, their_gaps) = _read(one), _read(other)
    if not ours or ours != theirs:
        return one.strip() == other.strip()
    gaps = ({our_gaps.get(at), their_gaps.get(at)} for at in our_gaps.keys() | their_gaps.keys())
    return not any(gap in ({_SPACE, None}, {"-", "/"}) for gap in gaps)


def _read(text: str) -> tuple[str, dict[int, str]]:
    """Return the characters that carry meaning, and what separates two words or two numbers."""
    text = without_emphasis(normalise(text)).casefold().replace("i\u0307", "i")
    text = regex.sub(r"[^\S\n]+", " ", text).strip().removesuffix(".")
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    is_formula = bool(_FORMULA.search(text))
    kept: list[str] = []
    gaps: dict[int, str] = {}
    length, previous, gap = 0, None, _SPACE
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind in ("joint", "tie"):
            gap = token[0].strip()[0] if kind == "joint" else _OPTIONAL
        elif kind != "in_formula" or is_formula:
            if kind == previous and kind in ("word", "number"):
                gaps[length] = gap
            kept.append(token[0])
            length, previous, gap = length + len(token[0]), kind, _SPACE
    return "".join(kept), gaps
