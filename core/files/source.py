"""From a path or an upload to text, whatever encoding it was saved in."""

import codecs
import re
from dataclasses import dataclass, field
from pathlib import Path

from .. import limits
from ..errors import InputError

_MARKS = (  # UTF-32 first: its little-endian mark begins like that of UTF-16
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LATIN = ("cp1252", "cp1250", "mac_roman", "cp850")  # likeliest first
_OTHER_SCRIPTS = ("cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "cp950")
_SAMPLE = 100_000


@dataclass(frozen=True)
class Upload:
    """A file held in memory."""

    name: str
    data: bytes = field(repr=False)


Source = str | Path | Upload


def read_text(source: Source) -> str:
    """A file's text, with line ends as `\\n`."""
    return decode(load(source))[0]


def load(source: Source) -> Upload:
    """A file's name and bytes, within the size limit."""
    file = source if isinstance(source, Upload) else _open(Path(source))
    _check_size(file.name, len(file.data))
    return file


def decode(file: Upload) -> tuple[str, str]:
    """The text, with line ends as `\\n`, and the name of its encoding."""
    encoding = _wide_encoding(file.data) or "utf-8"
    try:
        text = file.data.decode(encoding)
    except UnicodeDecodeError:
        if encoding != "utf-8":
            raise _not_text(file) from None
        text, encoding = _decode_legacy(file)
    if not file.data.startswith(codecs.BOM_UTF8) and _is_binary(text[:_SAMPLE]):
        raise _not_text(file)
    text = text.lstrip("\ufeff").removesuffix("\x1a")  # DOS ends a file with Ctrl-Z
    return unix_newlines(text), encoding


def unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _open(path: Path) -> Upload:
    try:
        path = path.expanduser()
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file inside it.")
        _check_size(path.name, path.stat().st_size)
        data = bytearray()
        with path.open("rb") as stream:
            while block := stream.read(2**20):  # a pipe does not tell its size beforehand
                data += block
                _check_size(path.name, len(data))
        return Upload(path.name, bytes(data))
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check the name and the folder.") from None
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"Cannot read {path}: {cause}. Check the name, and that you may open it."
        ) from error


def _check_size(name: str, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(
            f"{name} is larger than the limit of {limits.FILE_BYTES // 2**20} MB. "
            "Split it into smaller files."
        )


def _is_binary(text: str) -> bool:
    return len(re.findall(r"[\x00-\x08\x0e-\x19\x1c-\x1f]", text)) > len(text) / 30


def _wide_encoding(data: bytes) -> str | None:
    """UTF-16 or UTF-32, known by its mark or by a zero in every other byte."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if data.startswith(codecs.BOM_UTF8):
        return None
    even, odd = data[0:400:2].count(0), data[1:400:2].count(0)
    if max(even, odd) > 4 * min(even, odd) + len(data[:400]) // 20:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _decode_legacy(file: Upload) -> tuple[str, str]:
    """Text that is not valid UTF-8 does not name its encoding, so take the likeliest."""
    if b"\0" in file.data or _is_binary(file.data[:_SAMPLE].decode("latin-1")):
        raise _not_text(file)
    sample = b"\n".join(_lines_beyond_ascii(file.data))
    as_utf8 = sample.decode("utf-8", "replace")
    broken = as_utf8.count("\ufffd")
    mostly_utf8 = len(re.findall(r"[^\x00-\x7f]", as_utf8)) > 3 * broken
    if mostly_utf8 or file.data.startswith(codecs.BOM_UTF8):
        mixed = file.data.decode("utf-8", "surrogateescape")
        strays = {0xDC00 + b: bytes([b]).decode("cp1252", "replace") for b in range(128, 256)}
        return mixed.translate(strays), "utf-8 mixed with cp1252"
    for encoding in _likely_encodings(sample):
        try:
            return file.data.decode(encoding), encoding
        except UnicodeDecodeError:
            continue
    raise _not_text(file)


def _lines_beyond_ascii(data: bytes) -> list[bytes]:
    """The first few hundred stretches of text that can tell encodings apart."""
    found: list[bytes] = []
    for match in re.finditer(rb"[\x80-\xff][^\n]{0,2000}", data):
        found.append(data[max(0, match.start() - 20) : match.end()])
        if len(found) == 300:
            break
    return found


def _likely_encodings(sample: bytes) -> list[str]:
    latin = sorted(_LATIN, key=lambda name: _oddities(sample.decode(name, "replace")))
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", sample)]
    if sum(length for length in runs if length > 2) < sum(runs) / 3:
        return latin  # accents stand alone; other scripts fill whole words
    from charset_normalizer import from_bytes

    guesses = from_bytes(sample, cp_isolation=list(_OTHER_SCRIPTS))
    return [guess.encoding for guess in guesses] + latin


def _oddities(text: str) -> int:
    """How many characters would be strange where they stand, such as a symbol inside a word."""
    count = text.count("\ufffd")
    for before, char, after in re.findall(r"(?<=(.))([^\x00-\x7f])(?=(.))", f" {text} ", re.S):
        if char.isalpha():
            count += char.isupper() and before.islower()
            count += not (before.isalpha() or after.isalpha() or char in "àèéåµºª")
        elif char not in "’´–—…·\xa0\xad":
            count += before.isalpha() and after.isalpha()
    return count


def _not_text(file: Upload) -> InputError:
    return InputError(
        f"{file.name} is not a text file, or it is damaged. Save it again as UTF-8 text "
        '(in a spreadsheet: "CSV UTF-8").'
    )
