"""Labels passages with a pretrained named-entity model."""

import random
import re
from collections.abc import Iterator

import numpy as np
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

TEACHER_NAME = "dslim/bert-base-NER"
ENTITY_TYPES = ["O", "PER", "LOC", "ORG", "MISC"]
SAMPLED_SOURCES = (
    "bump factcg factcheck-gpt ragtruth-summary begin claimverify q2 summedits oasst".split()
)
SAMPLE_SIZE, GROUP_SIZE, BATCH_SIZE = 4224, 96, 4


def load_teacher() -> tuple:
    """Returns the model, quantized for speed on a CPU, and its tokenizer."""
    model = AutoModelForTokenClassification.from_pretrained(TEACHER_NAME).eval()
    model = torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear}, dtype=torch.qint8)
    return model, AutoTokenizer.from_pretrained(TEACHER_NAME)


def predict_types(model, tokenizer, texts: list[str]) -> Iterator[tuple[int, list, np.ndarray]]:
    """Yields each text's index, its subword offsets, and their `ENTITY_TYPES` probabilities."""
    labels = [model.config.id2label[index] for index in range(model.config.num_labels)]
    merge = torch.tensor(
        [[label.split("-")[-1] == name for name in ENTITY_TYPES] for label in labels]
    )
    merge = merge.float()
    order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
    backend = tokenizer.backend_tokenizer
    backend.enable_truncation(512)
    backend.enable_padding(pad_to_multiple_of=16)
    for start in range(0, len(order), BATCH_SIZE):
        indexes = order[start : start + BATCH_SIZE]
        encodings = backend.encode_batch([texts[index] for index in indexes])
        ids = torch.from_numpy(np.array([encoding.ids for encoding in encodings]))
        with torch.inference_mode():
            logits = model(input_ids=ids, attention_mask=ids != 0).logits
            probabilities = (logits.float().softmax(-1) @ merge).numpy()
        yield from zip(indexes, (encoding.offsets for encoding in encodings), probabilities)


def label_passages(model, tokenizer, passages: list[dict]) -> list[list]:
    """Returns `[start, end, type, person probability]` for each entity word of each passage."""
    texts = [passage["text"] for passage in passages]
    labels: list[list] = [[] for _ in texts]
    for index, offsets, probabilities in predict_types(model, tokenizer, texts):
        text = texts[index]
        for position in np.flatnonzero(probabilities[:, 0] < 0.7):
            start, end = offsets[position]
            word = re.match(r"\w+", text[start : start + 60])
            if start == end or not word or (start and text[start - 1].isalnum()):
                continue
            row = probabilities[position]
            entity_type = ENTITY_TYPES[row.argmax()]
            labels[index].append([start, start + word.end(), entity_type, round(float(row[1]), 2)])
    return labels


def label_sample(passages: list[dict]) -> list[list | None]:
    """Labels a fixed sample of the prose that is rich in capitalised words. The rest get `None`."""
    indexes = [
        index
        for index, passage in enumerate(passages)
        if passage["source"] in SAMPLED_SOURCES
        and len(re.findall("[a-z,] [A-Z][a-z]", passage["text"])) * 70 > len(passage["text"])
    ]
    random.Random(1).shuffle(indexes)
    model, tokenizer = load_teacher()
    labels: list[list | None] = [None] * len(passages)
    for start in range(0, SAMPLE_SIZE, GROUP_SIZE):
        group = indexes[start : start + GROUP_SIZE]
        results = label_passages(model, tokenizer, [passages[index] for index in group])
        for index, words in zip(group, results):
            labels[index] = words
    return labels
