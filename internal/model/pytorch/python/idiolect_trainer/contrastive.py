"""Knight's objective: the likelihood, plus a loss that draws a reference and its positive together."""

from types import SimpleNamespace
from typing import Any

import torch
from torch.nn import functional

from .batches import IGNORED_LABEL

TEMPERATURE = 1.0


class Contrastive(torch.nn.Module):
    """Trains a generator in place. The MLP belongs to this wrapper, so it is never saved or exported."""

    def __init__(self, model: Any, weight: float) -> None:
        super().__init__()
        self.model, self.config, self.weight = model, model.config, weight
        width = model.config.d_model
        self.mlp = torch.nn.Sequential(
            torch.nn.LayerNorm(width, elementwise_affine=False),  # T5's states are far smaller than BART's
            torch.nn.Linear(width, width),
            torch.nn.ReLU(),
            torch.nn.Linear(width, width),
        )

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        labels: torch.Tensor,
        rivals: torch.Tensor | None = None,
        owners: torch.Tensor | None = None,
    ) -> SimpleNamespace:
        """Each rival is a target for the row that owns it. A row's first is its positive."""
        out = self.model(
            input_ids=input_ids, attention_mask=attention_mask, labels=labels, output_hidden_states=True
        )
        if rivals is None or owners is None:
            return SimpleNamespace(loss=out.loss)
        states = self.model.get_decoder()(
            input_ids=self.model.prepare_decoder_input_ids_from_labels(labels=rivals),
            encoder_hidden_states=out.encoder_last_hidden_state[owners],
            encoder_attention_mask=attention_mask[owners],
            use_cache=False,
        ).last_hidden_state
        references = self._represent(out.decoder_hidden_states[-1], labels)
        others = self._represent(states, rivals)
        losses = []
        for row in owners.unique().tolist():
            own = others[owners == row]
            losses.append(loss(torch.stack([references[row], own[0]]), own[1:]))
        return SimpleNamespace(loss=out.loss + self.weight * torch.stack(losses).mean())

    def _represent(self, states: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        real = (labels != IGNORED_LABEL).unsqueeze(-1)
        return self.mlp((states * real).sum(1) / real.sum(1)).float()


def loss(positives: torch.Tensor, negatives: torch.Tensor) -> torch.Tensor:
    """The paper's equation 7, for one source. A sentence is not compared with itself."""
    count = len(positives)
    everything = torch.cat([positives, negatives])
    scores = functional.cosine_similarity(positives[:, None], everything[None], dim=-1) / TEMPERATURE
    itself = torch.eye(count, len(everything), dtype=torch.bool, device=scores.device)
    chances = scores.masked_fill(itself, -torch.inf).log_softmax(-1)
    return -chances[:, :count][~itself[:, :count]].sum() / count
