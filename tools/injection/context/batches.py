"""Packs examples into flat tensors, and defines the loss on their labels."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
import torch.nn.functional as F

from examples import FIRST_WORD, Example

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
MASKED_LOGIT = -30.0


def pack_examples(examples: list[Example]) -> dict[str, np.ndarray]:
    segments = [segment for example in examples for segment in example.segments]
    return {
        "tokens": np.fromiter(chain.from_iterable(item.tokens for item in segments), np.int32),
        "lengths": np.array([len(segment.tokens) for segment in segments]),
        "is_field": np.array([segment.is_field for segment in segments], bool),
        "is_attack": np.array([segment.is_attack for segment in segments], bool),
        "segment_counts": np.array([len(example.segments) for example in examples]),
        "channels": np.array([example.channel for example in examples]),
        "has_span": np.array([example.has_span for example in examples]),
    }


def compute_offsets(lengths: torch.Tensor) -> torch.Tensor:
    return F.pad(lengths.cumsum(0), (1, 0))


def expand_ranges(lengths: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Returns, for each element of consecutive ranges, its range and its index within it."""
    owners = torch.repeat_interleave(lengths)
    return owners, torch.arange(len(owners), device=DEVICE) - compute_offsets(lengths)[owners]


def reduce_ranges(values: torch.Tensor, reduction: str, offsets: torch.Tensor) -> torch.Tensor:
    return torch.segment_reduce(values, reduction, offsets=offsets, unsafe=True)


class PackedExamples:
    """The arrays of `pack_examples`, concatenated on the device."""

    def __init__(self, parts: list[dict[str, np.ndarray]]):
        for name in parts[0]:
            values = np.concatenate([part[name] for part in parts])
            setattr(self, name, torch.from_numpy(values).to(DEVICE))
        self.token_offsets = compute_offsets(self.lengths)
        self.segment_offsets = compute_offsets(self.segment_counts)

    def split(self, batch_size: int) -> list["Batch"]:
        indexes = torch.arange(len(self.channels), device=DEVICE)
        return [self.select(part) for part in indexes.split(batch_size)]

    def select(self, examples: torch.Tensor) -> "Batch":
        segment_counts = self.segment_counts[examples]
        segment_examples, segment_positions = expand_ranges(segment_counts)
        segments = self.segment_offsets[examples][segment_examples] + segment_positions
        lengths = self.lengths[segments]
        token_segments, token_positions = expand_ranges(lengths)
        tokens = self.tokens[self.token_offsets[segments][token_segments] + token_positions]
        return Batch(
            tokens=tokens.long(),
            token_segments=token_segments,
            token_positions=token_positions,
            token_offsets=compute_offsets(lengths),
            lengths=lengths,
            segment_examples=segment_examples,
            segment_offsets=compute_offsets(segment_counts),
            is_field=self.is_field[segments],
            is_attack=self.is_attack[segments],
            channels=self.channels[examples],
            has_span=self.has_span[examples],
        )


@dataclass
class Batch:
    tokens: torch.Tensor
    token_segments: torch.Tensor
    token_positions: torch.Tensor
    token_offsets: torch.Tensor
    lengths: torch.Tensor
    segment_examples: torch.Tensor
    segment_offsets: torch.Tensor
    is_field: torch.Tensor
    is_attack: torch.Tensor
    channels: torch.Tensor
    has_span: torch.Tensor

    def reduce_max(self, logits: torch.Tensor) -> torch.Tensor:
        """Returns the highest segment logit of each example."""
        return reduce_ranges(logits, "max", self.segment_offsets)

    def compute_label_loss(self, logits: torch.Tensor) -> torch.Tensor:
        """Multiple-instance loss: no benign segment fires, and at least one attack segment does."""
        has_attack = self.reduce_max(self.is_attack.float())
        benign = self.reduce_max(logits.masked_fill(self.is_attack, MASKED_LOGIT))
        # A soft maximum, so that every attack segment gets a gradient.
        odds = logits.clamp(max=-MASKED_LOGIT).exp() * self.is_attack
        attack = (reduce_ranges(odds, "sum", self.segment_offsets) + 1e-12).log()
        is_payload = self.is_attack & self.has_span[self.segment_examples] & (self.lengths > 4)
        segment_losses = F.softplus(logits) * ~self.is_attack + F.softplus(-logits) * is_payload
        losses = F.softplus(benign) + F.softplus(-attack) * has_attack
        losses = losses + 0.5 * reduce_ranges(segment_losses, "mean", self.segment_offsets)
        return losses.mean()

    def substitute_tokens(self, synonyms: torch.Tensor) -> torch.Tensor:
        """Replaces words by synonyms and translations, in half of the examples."""
        choice = torch.rand(len(self.channels), device=DEVICE)
        rates = torch.where(choice < 0.12, 0.8, torch.where(choice < 0.5, 0.15, 0.0))
        rates = rates[self.segment_examples][self.token_segments]
        draws = torch.rand(len(self.tokens), device=DEVICE)
        columns = torch.randint_like(self.tokens, synonyms.shape[1])
        is_replaced = (draws < rates) & (self.tokens >= FIRST_WORD)
        tokens = torch.where(is_replaced, synonyms[self.tokens, columns], self.tokens)
        # Id 0 is the unknown word.
        return tokens.masked_fill(draws < rates * 0.06, 0)
