"""Gives each known word a class and attributes."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from synthetic import remove_accents
from teacher import ENTITY_TYPES, TEACHER_NAME

ENCODER_NAME = "google-bert/bert-base-multilingual-cased"
LATIN_WORD = re.compile(r"(?<![#\w])[A-Za-zÀ-ɏḀ-ỿ]{2,24}(?!\w)")
CLUSTER_COUNT = 768
FREQUENT_WORD_COUNT = 2600
CLASS_COUNT = 4096


def fold_word(word: str) -> str:
    return remove_accents(word).lower()


def read_vocabulary(model_name: str) -> list[str]:
    return Path(hf_hub_download(model_name, "vocab.txt")).read_text(encoding="utf-8").split("\n")


def read_embeddings(model_name: str) -> np.ndarray:
    with safe_open(hf_hub_download(model_name, "model.safetensors"), "np") as file:
        return file.get_tensor("bert.embeddings.word_embeddings.weight")


def compute_priors(passages: list[dict], labels: list) -> dict[str, np.ndarray]:
    """Returns `ENTITY_TYPES` probabilities for the capitalised words of two vocabularies.

    A linear probe on each model's embeddings extends the teacher's labels to unseen words.
    """
    votes: dict[str, Counter] = {}
    for passage, words in zip(passages, labels):
        if words is None:
            continue
        types = {start: entity_type for start, _, entity_type, _ in words}
        for match in LATIN_WORD.finditer(passage["text"]):
            entity_type = types.get(match.start(), "O") if match[0].istitle() else "O"
            votes.setdefault(match[0].capitalize(), Counter())[entity_type] += 1
    estimates: dict[str, list] = {}
    for model_name in (ENCODER_NAME, TEACHER_NAME):
        indexes = {
            word: index
            for index, word in enumerate(read_vocabulary(model_name))
            if word.istitle() and LATIN_WORD.fullmatch(word)
        }
        vectors = normalize(read_embeddings(model_name)[list(indexes.values())])
        targets = [ENTITY_TYPES.index(votes[w].most_common(1)[0][0]) for w in indexes if w in votes]
        probe = LogisticRegression(alpha=0.1, max_iter=200)
        probe.fit(vectors[[word in votes for word in indexes]], targets)
        for word, probabilities in zip(indexes, probe.predict_proba(vectors)):
            estimates.setdefault(fold_word(word), []).append(probabilities)
    return {word: np.mean(rows, 0) for word, rows in estimates.items()}


def cluster_words(seed: int) -> dict[str, int]:
    """Clusters the encoder's whole words by their mean embedding over case and accents."""
    embeddings = read_embeddings(ENCODER_NAME)
    indexes: dict[str, list[int]] = {}
    for index, word in enumerate(read_vocabulary(ENCODER_NAME)):
        if LATIN_WORD.fullmatch(word):
            indexes.setdefault(fold_word(word), []).append(index)
    vectors = np.stack([embeddings[rows].mean(0) for rows in indexes.values()])
    vectors = normalize(PCA(96, random_state=seed).fit_transform(vectors))
    model = KMeans(CLUSTER_COUNT, init="random", n_init=1, max_iter=15, random_state=seed)
    return dict(zip(indexes, (model.fit_predict(vectors) + 1).tolist()))


def build_lexicon(
    rows: list[dict],
    personal: list[dict],
    clusters: dict[str, int],
    priors: dict[str, np.ndarray],
    token_counts: Counter,
) -> tuple[dict[str, int], list[int]]:
    """Returns `class << 6 | attributes` for each word, and the cluster of each class.

    The attributes are a bit each for the lists of given and family names, two bits for how often
    the word is in lower case, and two for the prior: a person, possibly one, or a place. The most frequent tokens
    outside names, by `token_counts`, get a class of their own.
    """
    attributes: dict[str, int] = dict.fromkeys([*clusters, *priors], 0)
    for row in personal:
        flag = {"GIVEN_NAME": 1, "FAMILY_NAME": 2}.get(row["spans"] and row["spans"][0][2] or "")
        if flag and LATIN_WORD.fullmatch(row["text"]):
            word = fold_word(row["text"])
            attributes[word] = attributes.get(word, 0) | flag

    spellings = Counter(read_vocabulary(ENCODER_NAME))
    for row in rows:
        if row["group"] in ("original", "unlabelled"):
            spellings.update(set(LATIN_WORD.findall(row["text"])))
    total_counts, lower_counts = Counter(), Counter()
    for spelling, count in spellings.items():
        if LATIN_WORD.fullmatch(spelling):
            total_counts[fold_word(spelling)] += count
            lower_counts[fold_word(spelling)] += count * spelling.islower()
    for word, count in total_counts.items():
        if count > 1 or word in attributes:
            ratio = lower_counts[word] / count
            casing = 1 if ratio > 0.6 else 2 if ratio > 0.15 else 3
            attributes[word] = attributes.get(word, 0) | casing << 2

    for word, (_, person, location, *_) in priors.items():
        level = 1 if person > 0.75 else 2 if person > 0.3 else 3 if location > 0.4 else 0
        attributes[word] |= level << 4

    classes, parents = dict(clusters), list(range(CLUSTER_COUNT + 1))
    for word, _ in token_counts.most_common(FREQUENT_WORD_COUNT):
        classes[word] = len(parents)
        parents.append(clusters.get(word, 0))
    words = {**attributes, **classes}
    values = {word: classes.get(word, 0) << 6 | attributes.get(word, 0) for word in words}
    return values, parents + [0] * (CLASS_COUNT - len(parents))
