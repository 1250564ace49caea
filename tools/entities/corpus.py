"""Reads the public training texts. No function here opens a dev split."""

import gzip
import json
import re
from pathlib import Path

# Data2txt rows quote Yelp reviews, and the recorded replies come from Arena-Hard's answers.
EXCLUDED_SOURCES = {"ragtruth-data2txt", "arena-hard-answers"}
MAX_PASSAGE_LENGTH = 700
MAX_SOURCE_LENGTH = 1_700_000


def read_rows(path: Path) -> list[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def split_passages(text: str) -> list[str]:
    """Splits `text` at line and sentence ends into passages that fit the teacher's input."""
    passages = [""]
    for sentence in re.split(r"(?<=\n)|(?<=[a-z]{3}[.!?] )", text):
        if len(passages[-1]) + len(sentence) > MAX_PASSAGE_LENGTH // 2:
            passages.append("")
        passages[-1] += sentence
    return [passage[:MAX_PASSAGE_LENGTH].strip() for passage in passages if passage.strip()]


def read_passages(data_directory: Path) -> list[dict]:
    """Returns the distinct passages of the grounding and benign injection training rows."""
    documents = [
        (row["source"], text)
        for row in read_rows(data_directory / "grounding/train.jsonl.gz")
        for text in [*row["context"], row["claim"]]
    ] + [
        (row["source"], row["text"])
        for name in ("train", "train-agent")
        for row in read_rows(data_directory / f"injection/{name}.jsonl.gz")
        if not row["label"]
    ]
    passages: dict[str, dict] = {}
    lengths: dict[str, int] = {}
    for source, document in dict.fromkeys(documents):
        if source in EXCLUDED_SOURCES or lengths.get(source, 0) > MAX_SOURCE_LENGTH:
            continue
        for text in split_passages(document):
            if text not in passages:
                passages[text] = {"text": text, "source": source}
                lengths[source] = lengths.get(source, 0) + len(text)
    return list(passages.values())
