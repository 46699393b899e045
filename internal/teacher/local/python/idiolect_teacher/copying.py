"""Steers a small model away from copying the sentence that it is asked to paraphrase."""

import re
from collections import defaultdict
from typing import Any

from torch import Tensor

RUN = 2  # the copied tokens after which the next one is penalised

# Names, numbers, marks and the later parts of a word must be copied.
WORD = re.compile(r" [a-z]+")


class Penalty:
    """Lowers the logit of each word that would continue a run that is copied from the sentence."""

    def __init__(self, tokenizer: Any, sentence: str, weight: float) -> None:
        self.weight = weight
        self.following: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
        tokens = tokenizer.encode(sentence, add_special_tokens=False)
        for at in range(RUN, len(tokens)):
            if WORD.fullmatch(tokenizer.decode(tokens[at])):
                self.following[tuple(tokens[at - RUN : at])].append(tokens[at])

    def apply(self, answer: list[int], logits: Tensor) -> None:
        if words := self.following.get(tuple(answer[-RUN:])):
            logits[words] -= self.weight
