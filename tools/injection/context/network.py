"""The context network. src/injection/context/context-network.ts computes the same function."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from batches import DEVICE, Batch, reduce_ranges
from torch import nn

from examples import CHANNELS

EMBEDDING_SIZE = 32
PROJECTION_SIZE = 256
# Uniform noise of this width prepares the embeddings for quantization.
EMBEDDING_NOISE = 0.3
# The width of each convolution. Layer `i` reads three tokens, `2 ** i` apart.
CONVOLUTION_SIZES = [32, 48]
FIRST_TOKEN_SIZE = 8
SUMMARY_SIZE = 16
HIDDEN_SIZE = 64
NEIGHBOUR_RADIUS = 3
DROPOUT = 0.1
# In the auxiliary loss, the weight of an attack relative to a benign segment.
AUXILIARY_ATTACK_WEIGHT = 10.0


def shift_rows(values: torch.Tensor, distance: int, owners: torch.Tensor) -> torch.Tensor:
    """Returns the row `distance` later, or zeros if it has another owner."""
    return values.roll(-distance, 0) * (owners.roll(-distance) == owners)[:, None]


class NormalizedLinear(nn.Module):
    """Batch normalization keeps the units alive under a loss that pools by maximum."""

    def __init__(self, input_size: int, output_size: int):
        super().__init__()
        self.linear = nn.Linear(input_size, output_size)
        self.norm = nn.BatchNorm1d(output_size, momentum=0.02)

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return self.norm(self.linear(values))

    def fuse(self) -> nn.Linear:
        return nn.utils.fuse_linear_bn_eval(self.linear, self.norm)


class ContextNetwork(nn.Module):
    def __init__(self, word_vectors: torch.Tensor):
        super().__init__()
        self.word_vectors = word_vectors * word_vectors.shape[1] ** 0.5
        self.projection = nn.Sequential(
            nn.Linear(word_vectors.shape[1], PROJECTION_SIZE),
            nn.GELU(),
            nn.Linear(PROJECTION_SIZE, EMBEDDING_SIZE),
        )
        self.embedding_norm = nn.BatchNorm1d(EMBEDDING_SIZE, momentum=0.02, affine=False)
        self.summary = NormalizedLinear(EMBEDDING_SIZE + FIRST_TOKEN_SIZE + 2, SUMMARY_SIZE)
        # Trains the summaries to predict the output. It is not exported.
        self.auxiliary = nn.Linear(SUMMARY_SIZE, len(CHANNELS))
        self.repeat = nn.Linear(1, EMBEDDING_SIZE, bias=False)
        sizes = [EMBEDDING_SIZE, *CONVOLUTION_SIZES]
        self.convolutions = nn.ModuleList(
            nn.Linear(3 * input_size, size) for input_size, size in pairwise(sizes)
        )
        feature_count = sum(CONVOLUTION_SIZES) + 4 * SUMMARY_SIZE + 2 + len(CHANNELS)
        self.hidden = NormalizedLinear(feature_count, HIDDEN_SIZE)
        self.output = nn.Linear(HIDDEN_SIZE, len(CHANNELS))
        nn.init.constant_(self.output.bias, -2)
        self.to(DEVICE)

    def compute_embeddings(self, ids: torch.Tensor) -> torch.Tensor:
        table = self.embedding_norm(self.projection(self.word_vectors[ids]))
        if self.training:
            table = table + (torch.rand_like(table) - 0.5) * EMBEDDING_NOISE
        return table.clamp(-9.6, 9.3)

    def forward(self, batch: Batch, tokens: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Returns the logit and the auxiliary logit of each segment."""
        ids, indexes = tokens.unique(return_inverse=True)
        states = F.embedding(indexes, self.compute_embeddings(ids))
        offsets, half = batch.token_offsets, EMBEDDING_SIZE // 2
        pooled = [
            reduce_ranges(states[:, :half].contiguous(), "max", offsets),
            reduce_ranges(states[:, half:].contiguous(), "mean", offsets),
            states[offsets[:-1], -FIRST_TOKEN_SIZE:],
            batch.lengths.log()[:, None],
            batch.is_field[:, None],
        ]
        summaries = self.summary(torch.cat(pooled, 1)).relu()

        states = states + self.repeat(find_repeats(batch, tokens)[:, None].float())
        features = []
        for index, convolution in enumerate(self.convolutions):
            before = shift_rows(states, -(2**index), batch.token_segments)
            after = shift_rows(states, 2**index, batch.token_segments)
            states = convolution(torch.cat([before, states, after], 1)).relu()
            features.append(reduce_ranges(states, "max", offsets))

        # The last column counts the tokens, by which the neighbours are weighted.
        lengths = batch.lengths[:, None].float()
        weighted = torch.cat([summaries * lengths, lengths], 1)
        owners, distances = batch.segment_examples, range(1, NEIGHBOUR_RADIUS + 1)
        before = sum(shift_rows(weighted, -distance, owners) for distance in distances)
        after = sum(shift_rows(weighted, distance, owners) for distance in distances)
        channels = batch.channels[owners, None]
        features += [
            summaries,
            shift_rows(summaries, -1, owners),
            shift_rows(summaries, 1, owners),
            (before + after)[:, :-1] / ((before + after)[:, -1:] + 1),
            before[:, -1:].log1p() / 2,
            after[:, -1:].log1p() / 2,
            channels == torch.arange(len(CHANNELS), device=DEVICE),
        ]
        hidden = self.hidden(F.dropout(torch.cat(features, 1), DROPOUT, self.training)).relu()
        logits = self.output(hidden)
        return logits.gather(1, channels)[:, 0], self.auxiliary(summaries).gather(1, channels)[:, 0]

    def fit(self, batches: list[Batch], synonyms: torch.Tensor) -> None:
        optimizer = torch.optim.AdamW(self.parameters(), 4e-3, weight_decay=0.05, fused=True)
        # Linear warm-up over 5% of the steps, then linear decay.
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / (0.05 * len(batches)), 1 - step / len(batches))
        )
        self.train()
        for batch in batches:
            logits, auxiliary_logits = self(batch, batch.substitute_tokens(synonyms))
            probabilities = logits.detach().sigmoid()
            attack_losses = AUXILIARY_ATTACK_WEIGHT * probabilities * F.softplus(-auxiliary_logits)
            benign_losses = (1 - probabilities) * F.softplus(auxiliary_logits)
            loss = batch.compute_label_loss(logits) + 0.5 * (attack_losses + benign_losses).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
        self.eval()


def find_repeats(batch: Batch, tokens: torch.Tensor) -> torch.Tensor:
    """Returns whether each token also occurs in a neighbouring segment of its example."""
    segments = batch.token_segments
    positions = segments + batch.segment_examples[segments] * NEIGHBOUR_RADIUS
    keys = (tokens << 32) + positions
    sorted_keys = keys.sort().values

    def count_up_to(distance: int) -> torch.Tensor:
        return torch.searchsorted(sorted_keys, keys + distance, right=True)

    nearby_counts = count_up_to(NEIGHBOUR_RADIUS) - count_up_to(-NEIGHBOUR_RADIUS - 1)
    return nearby_counts > count_up_to(0) - count_up_to(-1)
