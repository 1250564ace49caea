"""Defines, fits and quantizes the network that src/entities/tagger.ts runs."""

import numpy as np
import torch
from lexicon import CLASS_COUNT
from synthetic import IGNORED
from torch import nn
from torch.nn import functional

ROW_COUNT = CLASS_COUNT + 256 + 256 + 3072
EMBEDDING_SIZE, CONTEXT_SIZE, HIDDEN_SIZE = 24, 40, 32
TOKENS_BEFORE, TOKENS_AFTER = 4, 3
PREFILTER_THRESHOLD, GATE_CONFIDENCE = -4.0, 0.97
SEQUENCE_LENGTH, BATCH_SIZE = 64, 96
PADDING = -1


class Network(nn.Module):
    def __init__(self, parents: list[int]):
        super().__init__()
        self.parents = torch.tensor(parents + [0] * (ROW_COUNT - CLASS_COUNT))
        self.rows = nn.Parameter(torch.zeros(ROW_COUNT, EMBEDDING_SIZE))
        self.clusters = nn.Parameter(torch.randn(max(parents) + 1, EMBEDDING_SIZE) * 0.05)
        self.window = nn.Linear((TOKENS_BEFORE + 1 + TOKENS_AFTER) * EMBEDDING_SIZE, CONTEXT_SIZE)
        self.prefilter = nn.Linear(self.window.in_features, 1)
        self.gate = nn.Linear(CONTEXT_SIZE, 3)
        self.hidden = nn.Linear(3 * CONTEXT_SIZE, HIDDEN_SIZE)
        self.output = nn.Linear(HIDDEN_SIZE, 3)

    def compute_embeddings(self) -> torch.Tensor:
        return self.rows + self.clusters[self.parents] * (self.parents > 0)[:, None]

    def forward(self, features, is_token, is_forced):
        """Returns prefilter logits, the open tokens, their gate and output logits, and L1 norm."""
        vectors = functional.embedding_bag(
            features.flatten(0, 1), self.compute_embeddings(), mode="sum"
        ).view(len(features), SEQUENCE_LENGTH, -1)
        vectors = functional.pad(vectors * is_token[..., None], (0, 0, TOKENS_BEFORE, TOKENS_AFTER))
        offsets = range(TOKENS_BEFORE + 1 + TOKENS_AFTER)
        windows = torch.cat([vectors[:, i : i + SEQUENCE_LENGTH] for i in offsets], -1)
        context = self.window(windows).relu() * is_token[..., None]
        prefilter = self.prefilter(windows)[..., 0]
        is_open = ((prefilter > PREFILTER_THRESHOLD) | is_forced) & is_token
        padded = functional.pad(context, (0, 0, 1, 1))
        inputs = torch.cat([padded[:, :-2], context, padded[:, 2:]], -1)[is_open]
        gate = self.gate(inputs[:, CONTEXT_SIZE:-CONTEXT_SIZE])
        return prefilter, is_open, gate, self.output(self.hidden(inputs).relu()), inputs.sum()


def pack_rows(records: np.ndarray, row_indexes: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
    """Returns the type indexes and labels of the rows, with padding between them, as sequences."""
    bounds = np.searchsorted(records[:, 0], np.arange(records[-1, 0] + 2))
    starts, lengths = bounds[row_indexes], np.diff(bounds)[row_indexes]
    strides = lengths + TOKENS_BEFORE
    positions = np.arange(strides.sum()) - np.repeat(strides.cumsum() - strides, strides)
    packed = records[:, 1:].take(np.repeat(starts, strides) + positions, 0, mode="clip")
    packed[positions >= np.repeat(lengths, strides)] = PADDING, IGNORED
    packed = torch.from_numpy(packed[: len(packed) // SEQUENCE_LENGTH * SEQUENCE_LENGTH]).long()
    return packed.view(-1, SEQUENCE_LENGTH, 2).unbind(-1)


def drop_lexicon_entries(features: torch.Tensor, labels: torch.Tensor) -> None:
    """Makes random words unknown, because real names are missing from the lexicon more often."""
    casing = (features[..., 1] - CLASS_COUNT) % 4
    rates = torch.where(labels == 1, 0.15, torch.where(casing == 1, 0.07, 0.015))
    is_dropped = torch.rand(labels.shape) < rates
    features[..., 0].masked_fill_(is_dropped, 0)
    features[..., 1] = torch.where(is_dropped, CLASS_COUNT + casing, features[..., 1])


def measure_names(network: Network, features, types, labels) -> str:
    with torch.no_grad():
        _, is_open, gate, logits, _ = network(
            features[types], types != PADDING, torch.tensor(False)
        )
    is_confident = gate.softmax(-1).amax(-1, keepdim=True) > GATE_CONFIDENCE
    probabilities = torch.zeros(labels.shape)
    probabilities[is_open] = gate.where(is_confident, logits).softmax(-1)[:, 1]
    results, expected = [], labels == 1
    for threshold in (0.2, 0.3, 0.4, 0.5, 0.6):
        found = (probabilities > threshold) & (labels != IGNORED)
        f1 = 2 * (found & expected).sum() / (found.sum() + expected.sum())
        results.append(f"{f1:.3f} at {threshold}")
    return f"F1 on held-out names is {', '.join(results)}"


def fit_network(records, features, groups, parents, epoch_count: int, seed: int) -> Network:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    network, features = Network(parents), torch.from_numpy(features).long()
    dense = [value for name, value in network.named_parameters() if name != "rows"]
    optimizer = torch.optim.AdamW(
        [{"params": [network.rows], "weight_decay": 0.12}, {"params": dense}], fused=True
    )
    validation = pack_rows(records, np.flatnonzero(groups == "validation"))
    # The first tokens and the last ones of a sequence lack their context.
    is_interior = torch.arange(SEQUENCE_LENGTH).sub(3).remainder(SEQUENCE_LENGTH) < 58
    for epoch in range(epoch_count):
        # Unlabelled text is plentiful and teaches little, so each epoch takes a part of it.
        is_skipped = (groups == "unlabelled") & (random.random(len(groups)) > 0.35)
        row_indexes = np.flatnonzero((groups != "validation") & ~is_skipped)
        types, labels = pack_rows(records, random.permutation(row_indexes))
        batches = torch.randperm(len(types)).split(BATCH_SIZE)
        for step, batch in enumerate(batches):
            progress = (epoch + step / len(batches)) / epoch_count
            for group in optimizer.param_groups:
                group["lr"] = 0.008 * min(0.05 + progress * 50, 1 - progress)
            inputs, targets = features[types[batch]], labels[batch].where(is_interior, IGNORED)
            drop_lexicon_entries(inputs, targets)
            is_labelled = targets != IGNORED
            is_entity = is_labelled & (targets > 0)
            prefilter, is_open, gate, logits, norm = network(
                inputs, types[batch] != PADDING, is_entity
            )
            options = {"target": targets[is_open], "ignore_index": IGNORED, "reduction": "sum"}
            prefilter_loss = functional.binary_cross_entropy_with_logits(
                prefilter, is_entity.float(), is_labelled.float(), reduction="sum"
            )
            loss = functional.cross_entropy(logits, **options)
            loss += 0.3 * (functional.cross_entropy(gate, **options) + prefilter_loss)
            # Inference skips inputs that are zero, so sparse context vectors are faster.
            loss += 0.0003 * norm
            optimizer.zero_grad()
            (loss / targets.numel()).backward()
            optimizer.step()
        print(f"Epoch {epoch + 1}: {measure_names(network, features, *validation)}", flush=True)
    return network


def quantize_matrix(matrix: torch.Tensor) -> dict:
    """Encodes `matrix` as digits from 0 to 63, with one scale for each column."""
    scales = matrix.abs().amax(0).clamp(min=1e-6) / 31
    digits = (matrix / scales).round().int().flatten() + 32
    return {
        "scales": [float(f"{scale:.4g}") for scale in scales.tolist()],
        "digits": bytes((digits + 0x23 + (digits >= 57)).tolist()).decode(),
    }


def export_network(network: Network) -> dict:
    """Returns the embeddings, and each layer as a row for each input, then its biases."""
    with torch.no_grad():
        weights = {"embeddings": quantize_matrix(network.compute_embeddings())}
        for name, layer in network.named_children():
            biases = [round(bias, 4) for bias in layer.bias.tolist()]
            weights[name] = {**quantize_matrix(layer.weight.T), "biases": biases}
    return weights
