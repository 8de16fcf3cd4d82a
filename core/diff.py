"""Word diffs between two versions of a text."""

import difflib
import html
import re

from . import limits

_WORD = re.compile(r"\w+\s*|[^\w\s]\s*|\s+")
_MOSTLY_NEW = 0.25  # with less than this in common, marks hide more than they show


def diff_html(before: str, after: str, removed: bool = True) -> str:
    """`after` as safe HTML, with new words in <ins> and, if `removed`, lost ones in <del>."""
    old, new = _WORD.findall(before), _WORD.findall(after)
    if max(len(old), len(new)) > limits.DIFF_WORDS:
        note = f"<small>(Too long to compare: over {limits.DIFF_WORDS:,} words.)</small>\n"
        return note + html.escape(after)
    keys = ([word.strip() for word in words] for words in (old, new))
    matcher = difflib.SequenceMatcher(None, *keys, autojunk=len(new) > 1_000)
    edits = matcher.get_opcodes()
    if matcher.ratio() < _MOSTLY_NEW and len(new) > 40:
        return f"<small>(Almost all rewritten.)</small>\n{html.escape(after)}"
    parts = []
    for edit, old_start, old_end, start, end in edits:
        lost, text = "".join(old[old_start:old_end]), "".join(new[start:end])
        if edit == "equal":
            parts.append(html.escape(text))
        else:
            parts += [_marked("del", lost if removed else ""), _marked("ins", text)]
    return "".join(parts)


def _marked(tag: str, text: str) -> str:
    words = text.rstrip()
    return f"<{tag}>{html.escape(words)}</{tag}>{text[len(words) :]}" if words else text
