"""Stands placeholders (X1, X2, ...) in for text that the vocabulary cannot write.

internal/restyle/placeholders.go does the same at serving time, from the alphabet that is worked out here.
"""

import random
import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from tokenizers import Tokenizer
from tokenizers.models import WordPiece

from .job import Pair

# Having a token for a character is not enough: BART has one for braces, and drops them. So beyond these,
# a character joins the alphabet only when the training data has many of it.
COMMON = string.ascii_letters + string.digits + " .,;:!?'\"()-–—‘’“”$%&/"
FREQUENT = 20

# A Chinese character is a word, and is in the alphabet whenever the vocabulary has it.
HAN = "[\u3400-\u9fff]"

# The share of pairs in which a word is replaced anyway, to teach the model to copy placeholders.
PRACTICE = 0.06
PRACTISED = re.compile(rf"{HAN}|\b[^\W\d]{{4,}}\b")


class Vocabulary:
    """What a tokenizer can write, and how to make a pair fit it."""

    def __init__(self, tokenizer: Tokenizer, pairs: Iterable[Pair], han: bool = False) -> None:
        """With han, a model that is trained on Chinese is trusted with every Chinese character."""
        self.tokenizer = tokenizer
        added = tokenizer.get_added_tokens_decoder()
        self.reserved = sorted(token.content for token in added.values())
        self.special_ids = set(added)
        self._reserved = re.compile("|".join(map(re.escape, self.reserved)) or "(?!)")

        counts = Counter(chain.from_iterable(pair.neutral + pair.stylized for pair in pairs))
        candidates = {*COMMON, *(char for char, count in counts.items() if count >= FREQUENT)}
        candidates |= {token for token in tokenizer.get_vocab() if re.fullmatch(HAN, token)}
        if han and any(re.fullmatch(HAN, char) for char in candidates & counts.keys()):
            candidates |= set(re.findall(HAN, "".join(map(chr, range(0xA000)))))
        # BERT's tokenizer makes each Chinese character and each mark a word, and decodes them with spaces.
        self.spaces_chinese = isinstance(tokenizer.model, WordPiece)
        self.alphabet = {c for c in candidates if c.isprintable() and c != "\ufffd" and self._survives(c)}

    def fit(self, pair: Pair, rng: random.Random | None) -> Pair | None:
        """The pair as the model should see it, or None if a side has letters that cannot be written.

        With rng, some pairs get a placeholder for practice.
        """
        sides = [" ".join(side.split()) for side in pair.sides]
        spans = [self._spans(side) for side in sides]
        shared = _shared(sides, spans)
        if not shared and rng and rng.random() < PRACTICE:
            spans = [[match.span() for match in PRACTISED.finditer(side)] for side in sides]
            words = _shared(sides, spans)
            shared = rng.sample(words, min(len(words), rng.choice((1, 1, 2, 3))))
            shared.sort(key=words.index)

        taken = {number for side in sides for number in re.findall(r"[Xx]([0-9]+)", side)}
        free = (n for n in range(1, len(shared) + len(taken) + 1) if str(n) not in taken)
        names = {text: f"X{number}" for text, number in zip(shared, free, strict=False)}
        neutral, stylized = (
            self._writable(_replace(s, at, names)) for s, at in zip(sides, spans, strict=True)
        )
        return Pair(neutral, stylized) if neutral and stylized else None

    def _survives(self, char: str) -> bool:
        decoded = self.tokenizer.decode(self._encode(f"a{char}a"))
        return decoded == f"a{char}a" or self.spaces_chinese and decoded.replace(" ", "") == f"a{char}a"

    def _encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    def _spans(self, text: str) -> list[tuple[int, int]]:
        """Where the text has foreign characters or special tokens, widened to whole words."""
        marks = [
            "!" if c not in self.alphabet else "w" if _in_word(c) else " " if c == " " else "." for c in text
        ]
        for match in self._reserved.finditer(text):
            marks[match.start() : match.end()] = "!" * len(match[0])
        return [match.span() for match in re.finditer(r"(?<!w)w*![w!]*(?: +w*![w!]*)*", "".join(marks))]

    def _writable(self, text: str) -> str | None:
        """Handles what only one side has: accents are folded and symbols left out."""
        if self.special_ids.isdisjoint(self._encode(text)):
            return text
        folded = "".join(
            char if char in self.alphabet else unicodedata.normalize("NFKD", char)
            for char in self._reserved.sub(" ", text)
        )
        if any(char.isalpha() and char not in self.alphabet for char in folded):
            return None
        text = " ".join("".join(char for char in folded if char in self.alphabet).split())
        return text if self.special_ids.isdisjoint(self._encode(text)) else None


def _in_word(char: str) -> bool:
    # Uncased letters do not count: in scripts without spaces they would swallow the sentence.
    return unicodedata.category(char) in ("Lu", "Ll", "Nd")


def _shared(sides: list[str], spans: list[list[tuple[int, int]]]) -> list[str]:
    first, second = ([side[a:b] for a, b in at] for side, at in zip(sides, spans, strict=True))
    return [text for text in dict.fromkeys(first) if text in second]


def _replace(text: str, spans: list[tuple[int, int]], names: dict[str, str]) -> str:
    for start, end in reversed(spans):
        text = text[:start] + names.get(text[start:end], text[start:end]) + text[end:]
    return text
