"""Derives a vector and a list of synonyms for each word from a multilingual sentence encoder."""

import torch
import torch.nn.functional as F
from batches import DEVICE
from transformers import AutoModel, AutoTokenizer
from word_lists import ENCODER_NAME, ENCODER_REVISION

from examples import FIRST_WORD

MAX_PIECES_PER_WORD = 4
SYNONYM_COUNT = 32
MIN_SYNONYM_SIMILARITY = 0.72


@torch.no_grad()
def compute_word_vectors(spellings: list[str]) -> torch.Tensor:
    """Encodes each word as a sentence, which aligns it with its translations."""
    encoder = AutoModel.from_pretrained(ENCODER_NAME, revision=ENCODER_REVISION).to(DEVICE)
    tokenizer = AutoTokenizer.from_pretrained(ENCODER_NAME, revision=ENCODER_REVISION)
    word_boundary = tokenizer.convert_tokens_to_ids("▁")
    sentences = []
    for ids in tokenizer(spellings, add_special_tokens=False)["input_ids"]:
        pieces = [piece for piece in ids if piece != word_boundary] or [tokenizer.unk_token_id]
        sentences.append(
            [tokenizer.cls_token_id, *pieces[:MAX_PIECES_PER_WORD], tokenizer.sep_token_id]
        )
    vectors = torch.zeros(len(spellings), encoder.config.hidden_size, device=DEVICE)
    lengths = torch.tensor([len(sentence) for sentence in sentences])
    for length in lengths.unique():
        for indexes in (lengths == length).nonzero()[:, 0].split(512):
            ids = torch.tensor([sentences[index] for index in indexes], device=DEVICE)
            vectors[indexes] = encoder(ids).last_hidden_state.sum(1)
    vectors = F.normalize(vectors)
    return F.normalize(vectors - vectors.mean(0))


def find_synonyms(vectors: torch.Tensor) -> torch.Tensor:
    """Returns the nearest words of each word. The word itself replaces those that are too far."""
    rows = []
    for part in vectors.split(4096):
        similarities, ids = (part @ vectors.T).topk(SYNONYM_COUNT)
        is_synonym = (similarities > MIN_SYNONYM_SIMILARITY) & (ids >= FIRST_WORD)
        rows.append(torch.where(is_synonym, ids, ids[:, :1]))
    return torch.cat(rows)
