"""Turn a column's spellings into levels: which of them are one level, and in what order."""

import re
import unicodedata
from collections import Counter, defaultdict

import numpy as np

from tuilab.engine.arrays import Indices
from tuilab.engine.errors import listed
from tuilab.readers.report import Report, quoted

# Too short to pass as words by their letters alone.
SHORT_WORDS = {"no", "ok", "on", "off", "up", "all", "ja", "si", "non"}
CODE = re.compile(r"[A-Z]{2,3}")
DOUBLED_LETTERS = re.compile(r"(?:(.)\1)+")
DECIMAL = re.compile(r"-?\d+(?:\.\d+)?")


def among_like_codes(labels: set[str]) -> bool:
    """Whether NA would be at home among these labels, as it is among EU, AS and SA."""
    codes = labels - {"YES", "NO"}
    return len(codes) > 1 and all(map(CODE.fullmatch, codes)) and any(len(code) == 2 for code in codes)


def unified(name: str, counts: Counter[str], report: Report) -> dict[str, str]:
    """The level of each label that is only another way to write a commoner one."""
    groups = defaultdict(list)
    for label, _ in counts.most_common():
        key = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
        groups[key.removesuffix(".") or key].append(label)
    if groups.keys() <= {"true", "false"}:
        return {label: key.upper() for key, labels in groups.items() for label in labels}
    level_of: dict[str, str] = {}
    for key, labels in groups.items():
        if len(labels) == 1:
            continue
        variants = listed([quoted(label) for label in labels])
        if _is_ordinary_word(key):
            level_of |= dict.fromkeys(labels, labels[0])
            report.say("labels spelled in several ways", f"In {name}, {variants} were read as one level.")
        elif counts[labels[-1]] <= max(1, 0.1 * counts[labels[0]]):
            report.say(
                "labels that differ only slightly",
                f"In {name}, {variants} are separate levels, since case can matter in a code. "
                "If they are one, spell them alike in the file.",
            )
    return level_of


def _is_ordinary_word(key: str) -> bool:
    """Not a code such as Aa, AaBbCc or mW, in which case carries the meaning."""
    letters = {character for character in key if character.isalpha()}
    return key in SHORT_WORDS or (len(letters) > 2 and not DOUBLED_LETTERS.fullmatch(key))


def in_order(levels: set[str]) -> list[str]:
    if all(map(DECIMAL.fullmatch, levels)):
        return sorted(levels, key=lambda level: (float(level), level))
    return sorted(levels, key=lambda level: (level.casefold(), level))


def codes_of(labels: list[str], levels: list[str]) -> Indices:
    """The position of each label among the levels, or -1."""
    code_of = {level: code for code, level in enumerate(levels)}
    return np.array([code_of.get(label, -1) for label in labels], np.intp)
