"""Writes the word lists of two pretrained tokenizers, from which the vocabulary is selected.

Usage: python word_lists.py WORK_DIRECTORY
"""

import json
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download

ENCODER_NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENCODER_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"


def write_word_lists(directory: Path) -> None:
    tokenizer_path = hf_hub_download(ENCODER_NAME, "tokenizer.json", revision=ENCODER_REVISION)
    tokenizer = json.loads(Path(tokenizer_path).read_bytes())
    english = Path(hf_hub_download("google-bert/bert-base-uncased", "vocab.txt"))
    word_lists = {
        "multilingual": [piece for piece, _ in tokenizer["model"]["vocab"]],
        "english": english.read_text("utf-8").split(),
    }
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "word-lists.json").write_text(json.dumps(word_lists))


if __name__ == "__main__":
    write_word_lists(Path(sys.argv[1]))
