"""A likelihood in which the tokens that the source lacks count for more."""

from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from .batches import IGNORED_LABEL


class Stressed(torch.nn.Module):
    """A greedy decoder copies wherever an edit is less likely than not. This lowers that bar."""

    def __init__(self, model: Any, stress: float) -> None:
        super().__init__()
        self.model, self.config, self.stress = model, model.config, stress

    def forward(self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor) -> SimpleNamespace:
        return SimpleNamespace(loss=self.fit(input_ids, attention_mask, labels)[0])

    def fit(self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor) -> tuple[Tensor, Any]:
        """The mean loss of a token, which is the plain one at a stress of 1, and the model's output."""
        out = self.model(
            input_ids=input_ids,
            attention_mask=attention_mask,
            decoder_input_ids=self.model.prepare_decoder_input_ids_from_labels(labels),
            output_hidden_states=True,
        )
        losses = torch.nn.functional.cross_entropy(
            out.logits.flatten(0, 1).float(), labels.flatten(), ignore_index=IGNORED_LABEL, reduction="none"
        )
        copied = (labels[:, :, None] == input_ids[:, None, :]).any(-1).flatten()
        return (losses * torch.where(copied, 1.0, self.stress)).sum() / (labels != IGNORED_LABEL).sum(), out
