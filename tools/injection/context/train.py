"""Trains a context network without each calibration fold's sources, and a last one on all rows.

Usage: python train.py WORK_DIRECTORY
"""

import gc
import json
import sys
from pathlib import Path

import torch
from batches import DEVICE, PackedExamples, pack_examples
from network import ContextNetwork
from word_vectors import compute_word_vectors, find_synonyms

from examples import ExampleComposer, read_rows

# The folds that ../train.ts calibrates on, then one that has no rows.
HELD_OUT_FOLDS = [0, 1, 3]
PART_COUNT = 34
EXAMPLES_PER_PART = 10_000
BATCH_SIZE = 96
STEP_COUNT = 3500
DIGIT_ZERO = 48
EMBEDDING_STEP = 0.5


def encode_digits(digits: torch.Tensor) -> str:
    return (digits.flatten() + DIGIT_ZERO).byte().cpu().numpy().tobytes().decode()


def encode_tensor(values: torch.Tensor) -> dict:
    """Quantizes `values` to 12 bits, as two six-bit digits each."""
    step = float(f"{float(values.abs().max()) / 2040:.3g}")
    levels = (values.flatten() / step).round().long() + 2048
    return {"step": step, "digits": encode_digits(torch.stack([levels // 64, levels % 64], 1))}


def encode_layer(layer: torch.nn.Linear) -> dict:
    """Each row has the weights of one output, then its bias."""
    rows = torch.cat([layer.weight, layer.bias[:, None]], 1)
    return {"outputSize": layer.out_features, **encode_tensor(rows)}


@torch.no_grad()
def encode_network(network: ContextNetwork) -> dict:
    """Returns the fields of `ContextWeights` in src/injection/context/format.ts."""
    embeddings = network.compute_embeddings(torch.arange(len(network.word_vectors), device=DEVICE))
    return {
        "embeddings": encode_digits((embeddings / EMBEDDING_STEP).round() + 32),
        "repeatEmbedding": encode_tensor(network.repeat.weight),
        "summary": encode_layer(network.summary.fuse()),
        "convolutions": [encode_layer(layer) for layer in network.convolutions],
        "hidden": encode_layer(network.hidden.fuse()),
        "output": encode_layer(network.output),
    }


def train_networks(directory: Path) -> None:
    rows = read_rows(directory)
    # The rows are millions of objects, which each collection would traverse.
    gc.freeze()
    vocabulary = json.loads((directory / "vocabulary.json").read_bytes())
    word_vectors = compute_word_vectors(vocabulary.pop("spellings"))
    synonyms = find_synonyms(word_vectors)
    for fold in HELD_OUT_FOLDS:
        print(f"Training the context network without fold {fold}", flush=True)
        torch.manual_seed(fold)
        composer = ExampleComposer([row for row in rows if row.fold != fold], fold)
        parts = [
            pack_examples([composer.compose() for _ in range(EXAMPLES_PER_PART)])
            for _ in range(PART_COUNT)
        ]
        network = ContextNetwork(word_vectors)
        network.fit(PackedExamples(parts).split(BATCH_SIZE)[:STEP_COUNT], synonyms)
        weights = {**vocabulary, **encode_network(network)}
        (directory / f"network-{fold}.json").write_text(json.dumps(weights))


if __name__ == "__main__":
    train_networks(Path(sys.argv[1]))
