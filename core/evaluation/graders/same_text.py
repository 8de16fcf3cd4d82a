"""Whether two texts differ only in form: letter case, spacing, and punctuation between words."""

_NOT_IN_SKELETON = bytes(n for n in range(128) if not chr(n).isalnum() or chr(n) == "0")


def same_text(one: str, other: str) -> bool:
    """Signs, operators, currencies and units always count. So does a space between two words."""
    if one == other:
        return True
    both = one + other  # most wrong outputs differ in a letter or a digit, which is quick to see
    if both.isascii() and "&" not in both and _skeleton(one) != _skeleton(other):
        return False
    from .text_forms import read_alike  # its patterns are slow to compile

    return read_alike(one, other)


def _skeleton(text: str) -> bytes:
    """Return the letters and digits of ASCII text, without zeros, since .5 is 0.5."""
    return text.lower().encode().translate(None, _NOT_IN_SKELETON)
