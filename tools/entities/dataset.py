"""Assembles the training rows: labelled tweets, teacher-labelled passages and generated messages."""

import re

from synthetic import ADDRESS, IGNORED, PERSON, MessageGenerator, is_latin
from weak_labels import WeakLabeller

MESSAGE_COUNT = 85_000
VALIDATION_SOURCE = "claimverify"
PROSE_SOURCES = re.compile("bump|factc|ragtruth|begin|claimverify|expertqa|summedits|gov-reports")
# The teacher has no label for addresses, so text that may be one is left out of the loss.
POSSIBLE_ADDRESS = re.compile(
    r"\b\d+ (?:[\w.]+ ){1,4}(?:street|st|avenue|ave|road|rd|blvd|boulevard|drive|dr|lane|ln)\b"
    r"[^\n\"]{0,40}|address\d?\W{2,6}\d+[^\n\"]{0,50}",
    re.IGNORECASE,
)


def ignore_addresses(text: str, spans: list[list[int]]) -> list[list[int]]:
    for match in POSSIBLE_ADDRESS.finditer(text):
        spans = [span for span in spans if span[1] <= match.start() or span[0] >= match.end()]
        spans.append([*match.span(), IGNORED])
    return sorted(spans)


def convert_tweet(row: dict) -> dict:
    """Removes the spaces that the corpus's tokenization put around punctuation."""
    text = row["text"]
    spaces = r" (?=[.,!?:;)]|'(?:s|m|re|ve|ll|d)\b|n't)|(?<=[@#(]) |(?<= ') (?=[a-z]{1,2}\b)| (?=' [a-z]{1,2}\b)"
    removed = [match.start() for match in re.finditer(spaces, text)]
    spans = []
    for start, end, entity in row["spans"]:
        is_name = entity == "PERSON" and not re.search(r"[@#_\d]", text[max(0, start - 2) : end])
        offsets = [offset - sum(index < offset for index in removed) for offset in (start, end)]
        spans.append([*offsets, PERSON if is_name else IGNORED])
    text = re.sub(spaces, "", text)
    return {"text": text, "spans": ignore_addresses(text, spans)}


def convert_passage(passage: dict, words: list[list]) -> dict:
    """Joins the teacher's person words into spans, and ignores those that it is unsure of."""
    text = passage["text"]
    spans: list[list[int]] = []
    for start, end, _, probability in words:
        if probability < 0.25 or not is_latin(text[start:end]):
            continue
        label = PERSON if probability > 0.7 else IGNORED
        if spans and spans[-1][2] == label:
            gap = text[spans[-1][1] : start]
            if gap in (" ", "-", "'", "’") or (gap == ". " and text[spans[-1][1] - 2] == " "):
                spans[-1][1] = end
                continue
        spans.append([start, end, label])
    return {"text": text, "spans": ignore_addresses(text, spans)}


def replace_spans(row: dict, create_value) -> dict:
    """Replaces each span's text and label by `create_value(text, label)`."""
    text, spans, offset = "", [], 0
    for start, end, label in row["spans"]:
        if start < offset:
            continue
        value, label = create_value(row["text"][start:end], label)
        text += row["text"][offset:start]
        spans.append([len(text), len(text) + len(value), label])
        text, offset = text + value, end
    return {"text": text + row["text"][offset:], "spans": spans}


def change_case(row: dict, convert) -> dict:
    text = "".join(convert(character)[0] for character in row["text"])
    return {**row, "text": text}


def remove_punctuation(row: dict) -> dict:
    """Replaces the punctuation between words by spaces, as in a hurried chat message."""
    return {**row, "text": re.sub(r"[.,!?:](?=\s|$)", " ", row["text"])}


def build_rows(
    personal: list[dict], passages: list[dict], labels: list, priors: dict, seed: int
) -> list[dict]:
    """Returns rows of `text`, `spans` and `group`.

    The groups `original` and `unlabelled` are unmodified text, and `validation` is held out.
    """
    lists: dict[str, list[str]] = {}
    for row in personal:
        lists.setdefault(row["source"], []).append(row["text"])
    generator = MessageGenerator(lists, seed)
    draw = generator.random.random

    def create_name(text: str, label: int) -> tuple[str, int]:
        if label != PERSON:
            return text, label
        return generator.fill_slot(
            "N" if " " in text else "L" if draw() < 0.7 else "F", "en"
        ), label

    def create_town(text: str, label: int) -> tuple[str, int]:
        if label or not text.istitle():
            return text, label
        return generator.sample_faker(generator.random.choice(["de", "other"]), "city"), label

    def create_address(text: str, label: int) -> tuple[str, int]:
        return (generator.sample_address("en") if label == ADDRESS else text), label

    rows = [
        {**convert_tweet(row), "group": "original"}
        for row in personal
        if row["source"] in ("wnut17", "btc")
    ]
    labeller = WeakLabeller(passages, lists, priors)
    for passage, words in zip(passages, labels):
        text, source = passage["text"], passage["source"]
        # The teacher is cased, so its labels miss the names in lower-case text.
        if text.islower() and (PROSE_SOURCES.match(source) or source == "q2"):
            continue
        if words is None:
            if source != VALIDATION_SOURCE:
                spans = labeller.find_spans(text, source, bool(PROSE_SOURCES.match(source)))
                row = {"text": text, "spans": ignore_addresses(text, spans)}
                has_name = any(label == PERSON for *_, label in spans)
                rows.append({**row, "group": "original" if has_name else "unlabelled"})
                if has_name:
                    rows.append({**replace_spans(row, create_name), "group": "variant"})
                if draw() < (0.2 if has_name else 0.03):
                    rows.append({**change_case(row, str.lower), "group": "variant"})
            continue
        row = convert_passage(passage, words)
        if source == VALIDATION_SOURCE:
            rows.append({**row, "group": "validation"})
            continue
        rows.append({**row, "group": "original"})
        variants = []
        if any(label == PERSON for *_, label in row["spans"]):
            variants += [replace_spans(row, create_name) for _ in range(2)] + [row] * 2
            if draw() < 0.6:
                variants.append(change_case(row, str.lower))
        else:
            variants += [row, row] + [change_case(row, str.lower)] * (draw() < 0.3)
        locations = [
            [start, end, ADDRESS]
            for start, end, entity_type, _ in words
            if entity_type == "LOC" and re.match(r"(at|in|to) \w+( [a-z]|\.)", text[start - 3 :])
        ]
        others = [[*word[:2], 0] for word in words if word[2] in ("LOC", "ORG") and draw() < 0.5]
        if others:
            spans = sorted(row["spans"] + others)
            variants.append(replace_spans({"text": text, "spans": spans}, create_town))
        if locations:
            spans = sorted(row["spans"] + locations[:1])
            variants.append(replace_spans({"text": text, "spans": spans}, create_address))
        rows += [{**variant, "group": "variant"} for variant in variants]

    for _ in range(MESSAGE_COUNT):
        row, casing = generator.generate_message(), draw()
        if casing < 0.19:
            row = change_case(row, str.lower if casing < 0.17 else str.upper)
            if casing < 0.07:
                row = remove_punctuation(row)
        elif casing < 0.25:
            convert = str.lower if casing < 0.23 else str.upper
            row = replace_spans(row, lambda text, label, convert=convert: (convert(text), label))
        rows.append({**row, "group": "generated"})
    return rows
