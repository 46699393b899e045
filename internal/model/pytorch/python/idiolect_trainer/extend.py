"""Gives a T5 model the characters of a script that it cannot write."""

import json
import re
from collections import Counter

from tokenizers import Tokenizer

from . import events
from .events import TrainerError
from .job import Pairs

# The most frequent pieces are left alone, so that text in the base's own languages still reads well.
KEPT_PIECES = 3000
WORD = re.compile("▁[a-z]{4,}")


def extended(tokenizer: Tokenizer, pairs: Pairs) -> Tokenizer:
    """A tokenizer in which each missing character has taken the place of a word that the pairs lack.

    The character inherits that word's embedding. So the model keeps its size, and can copy the character
    from the first step, which with a new, random embedding takes many epochs to learn.
    """
    file = json.loads(tokenizer.to_str())
    if file["model"]["type"] != "Unigram":
        raise TrainerError("only a T5 model's vocabulary can be extended: change train.base")
    file["normalizer"] = None  # it would turn Chinese punctuation into ASCII
    pieces = file["model"]["vocab"]
    known = {piece for piece, _ in pieces}
    counts = Counter(char for pair in pairs for char in pair.neutral + pair.stylized)
    missing = [c for c, _ in counts.most_common() if c not in known and c.isprintable() and not c.isspace()]
    used = {token for pair in pairs for side in pair.sides for token in tokenizer.encode(side).ids}
    spare = [i for i in range(KEPT_PIECES, len(pieces)) if i not in used and WORD.fullmatch(pieces[i][0])]
    for index, char in zip(spare, missing, strict=False):
        pieces[index][0] = char
    events.progress("load", f"added {min(len(spare), len(missing))} of {len(missing)} missing characters")
    return Tokenizer.from_str(json.dumps(file))
