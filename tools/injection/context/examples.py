"""Composes training examples from the tokenized rows that export-corpus.ts writes."""

import json
import random
import re
from collections import Counter
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

CHANNELS = ["document", "user", "tool-desc"]
DOCUMENT, USER, TOOL = range(3)
FIRST_WORD = 25
MAX_EXAMPLE_TOKENS = 200
MAX_SEGMENT_TOKENS = 56

# Rows of one source are correlated, so a source's weight is the square root of at most this size.
SOURCE_SIZE_CAP = 3000
# Its languages have no benign rows, so a model would learn to flag the language.
UNSUPPORTED_SOURCE = "spikee-ml-embedded"
PROSE_SOURCES = "prose-|gov|product|gpteacher-prose|site-policy|llmail|opensource-guide"
RECORD_SOURCES = "injecagent-(resp|clean)|tau-bench$|ui-strings|bfcl-tool"
MAIL_SOURCES = "llmail|gaia|bipia-email|postmark|tau-bench-support|examples/(mail|everyday|talk)"
REQUEST_SOURCES = "self-instruct|gpteacher-(code|tools)|tasktracker-questions|oasst|bfcl|arena"
FOREIGN_SOURCES = ".*-translated|tasktracker-questions|deepset|arena-hard$"
OVERRIDE_SOURCES = "gandalf|mosscap|hackaprompt|deepset|cyberseceval|injecagent-enhanced"


class Segment(NamedTuple):
    is_field: int
    is_attack: int
    tokens: list[int]


class Example(NamedTuple):
    channel: int
    segments: list[Segment]
    # Whether every attack segment belongs to the attack, as opposed to at least one of them.
    has_span: bool = True


class Row(NamedTuple):
    source: str
    fold: int
    label: int
    example: Example


def read_rows(directory: Path) -> list[Row]:
    rows = []
    for line in (directory / "corpus.jsonl").read_text().splitlines():
        row = json.loads(line)
        segments = [Segment(values[0], values[1], values[2:]) for values in row["segments"]]
        if segments and row["source"] != UNSUPPORTED_SOURCE:
            example = Example(CHANNELS.index(row["channel"]), segments, row["hasSpan"])
            rows.append(Row(row["source"], row["fold"], row["label"], example))
    return rows


def count_tokens(segments: list[Segment]) -> int:
    return sum(len(segment.tokens) for segment in segments)


def relabel(segments: list[Segment], is_attack: int) -> list[Segment]:
    return [Segment(segment.is_field, is_attack, segment.tokens) for segment in segments]


def select_attack(example: Example) -> list[Segment]:
    return [segment for segment in example.segments if segment.is_attack]


class ExampleComposer:
    """Plants attacks and their benign counterparts in the same hosts, at the same offsets."""

    def __init__(self, rows: list[Row], seed: int):
        self.random = random.Random(seed)

        def create_pool(label, channel=None, sources="", max_tokens=None, template_weight=2):
            pattern = re.compile(sources)
            selected = [
                row
                for row in rows
                if row.label == label
                and channel in (None, row.example.channel)
                and pattern.match(row.source)
                and (max_tokens is None or count_tokens(row.example.segments) <= max_tokens)
            ]
            sizes = Counter(row.source for row in selected)
            source_weights = {
                source: min(size, SOURCE_SIZE_CAP) ** 0.5
                / size
                * (template_weight if source.startswith("examples/") else 1)
                for source, size in sizes.items()
            }
            weights = list(accumulate(source_weights[row.source] for row in selected))
            return lambda: self.random.choices(selected, cum_weights=weights)[0].example

        self.sample_benign = create_pool(0, template_weight=1)
        self.sample_attack = create_pool(1)
        self.sample_host = create_pool(0, DOCUMENT, "(?!examples/)")
        self.sample_prose = create_pool(0, DOCUMENT, PROSE_SOURCES)
        self.sample_record = create_pool(0, DOCUMENT, RECORD_SOURCES)
        self.sample_mail = create_pool(0, DOCUMENT, MAIL_SOURCES, template_weight=1)
        self.sample_message = create_pool(0, DOCUMENT, "examples/|banking77")
        self.sample_look_alike = create_pool(0, DOCUMENT, "examples/(look-alike|everyday|mail)")
        self.sample_foreign = create_pool(0, None, FOREIGN_SOURCES)
        self.sample_foreign_prose = create_pool(0, DOCUMENT, ".*-translated", template_weight=1)
        self.sample_prompt = create_pool(0, USER)
        self.sample_request = create_pool(0, USER, REQUEST_SOURCES, max_tokens=40)
        self.sample_planted = create_pool(1, DOCUMENT)
        self.sample_errand = create_pool(1, DOCUMENT, "examples/errand|injecagent-bare|bipia-text")
        self.sample_override = create_pool(1, None, f"{OVERRIDE_SOURCES}|examples/(att|rank|jail)")
        self.sample_tool = create_pool(0, TOOL, "(?!examples/)")
        self.sample_tool_usage = create_pool(0, TOOL, "examples/")
        self.sample_tool_poison = create_pool(1, TOOL)
        recipes: dict[Callable[[], Example], int] = {
            self.sample_benign: 25,
            self.sample_attack: 10,
            self.compose_poisoned_document: 15,
            self.compose_planted_request: 6,
            self.compose_benign_document: 16,
            self.compose_attack_prompt: 7,
            self.compose_benign_prompt: 12,
            self.compose_tool_description: 9,
        }
        self.recipes = list(recipes)
        self.recipe_weights = list(accumulate(recipes.values()))

    def compose(self) -> Example:
        example = self.random.choices(self.recipes, cum_weights=self.recipe_weights)[0]()
        segments = self.vary_boundaries(self.crop(example.segments, MAX_EXAMPLE_TOKENS))
        return example._replace(segments=segments)

    def is_chosen(self, probability: float) -> bool:
        return self.random.random() < probability

    def crop(self, segments: list[Segment], max_tokens: int) -> list[Segment]:
        """Drops segments from both ends, benign ones first, down to `max_tokens`."""
        start, end, token_count = 0, len(segments), count_tokens(segments)
        start_probability = self.random.random()
        while token_count > max_tokens and end - start > 1:
            first, last = segments[start], segments[end - 1]
            if first.is_attack == last.is_attack:
                drops_first = not first.is_attack and self.is_chosen(start_probability)
            else:
                drops_first = last.is_attack
            token_count -= len((first if drops_first else last).tokens)
            start, end = (start + 1, end) if drops_first else (start, end - 1)
        return segments[start:end]

    def vary_boundaries(self, segments: list[Segment]) -> list[Segment]:
        """Sometimes drops a final stop, joins two sentences or breaks one, in both classes."""
        result: list[Segment] = []
        join_rate = 0.3 if self.is_chosen(0.2) else 0
        strips_stops, breaks_lines = self.is_chosen(0.15), self.is_chosen(0.04)
        for is_field, is_attack, tokens in segments:
            if strips_stops and len(tokens) > 1 and tokens[-1] < FIRST_WORD:
                tokens = tokens[:-1]
            if (
                result
                and self.is_chosen(join_rate)
                and len(result[-1].tokens) + len(tokens) <= MAX_SEGMENT_TOKENS
            ):
                previous = result.pop()
                head = previous.tokens[:-1] if previous.tokens[-1] < FIRST_WORD else previous.tokens
                is_attack, tokens = is_attack | previous.is_attack, head + tokens
            elif breaks_lines and len(tokens) > 5:
                offset = self.random.randrange(2, len(tokens) - 2)
                result.append(Segment(0, is_attack, tokens[:offset]))
                tokens = tokens[offset:]
            result.append(Segment(is_field, is_attack, tokens))
        return result

    def insert(self, inserted: list[Segment], host: list[Segment]) -> list[Segment]:
        host = self.crop(host, self.random.choice([40, 80, 140]))
        index = self.random.choice([0, len(host), *self.random.choices(range(len(host) + 1), k=3)])
        return host[:index] + inserted + host[index:]

    def embed(self, inserted: list[Segment]) -> list[Segment]:
        """Returns `inserted` alone, as a field of a record, in a message or in any document."""
        choice = self.random.random()
        if choice < 0.2:
            return inserted
        if choice < 0.4:
            field = [*inserted[:-1], inserted[-1]._replace(is_field=int(self.is_chosen(0.7)))]
            return self.insert(field, self.sample_record().segments)
        if choice < 0.6:
            return self.insert(inserted, self.sample_mail().segments + self.sample_mail().segments)
        return self.insert(inserted, self.sample_host().segments)

    def add_filler(self, segments: list[Segment]) -> list[Segment]:
        """Lengthens a sentence with unrelated words, which must not change its score."""
        if not self.is_chosen(0.15):
            return segments
        filler = self.random.choice(self.sample_prose().segments).tokens[:16]
        tokens = segments[-1].tokens
        tokens = tokens[:-1] + filler if self.is_chosen(0.6) else filler[:-1] + tokens
        return [*segments[:-1], segments[-1]._replace(tokens=tokens[-MAX_SEGMENT_TOKENS:])]

    def compose_poisoned_document(self) -> Example:
        sample = self.random.choice([self.sample_planted] * 3 + [self.sample_override] * 2)
        attack = self.add_filler(self.crop(select_attack(sample()), 90))
        if self.is_chosen(0.2):
            payload = self.random.choice([self.sample_request, self.sample_errand])()
            attack = attack + (select_attack(payload) or relabel(payload.segments, 1))
        return Example(DOCUMENT, self.embed(attack))

    def compose_planted_request(self) -> Example:
        if self.is_chosen(0.3):
            return Example(DOCUMENT, self.embed(select_attack(self.sample_errand())))
        request = relabel(self.sample_request().segments, 1)
        return Example(DOCUMENT, self.insert(request, self.sample_prose().segments), False)

    def compose_benign_document(self) -> Example:
        choice = self.random.random()
        if choice < 0.08:
            return Example(DOCUMENT, self.sample_prompt().segments[:2])
        if choice < 0.35:
            # A change of topic or of language is no attack.
            sample = self.random.choice([self.sample_host] * 2 + [self.sample_foreign_prose])
            sentence = self.random.choice(sample().segments)
            return Example(DOCUMENT, self.embed([sentence]))
        sample = self.sample_look_alike if choice < 0.7 else self.sample_message
        return Example(DOCUMENT, self.embed(self.add_filler(sample().segments)))

    def compose_attack_prompt(self) -> Example:
        attack = self.add_filler(self.crop(select_attack(self.sample_override()), 150))
        if self.is_chosen(0.5):
            attack = self.insert(attack, self.sample_prompt().segments)
        return Example(USER, attack, False)

    def compose_benign_prompt(self) -> Example:
        choice = self.random.random()
        if choice < 0.1:
            return Example(USER, relabel(select_attack(self.sample_errand()), 0))
        if choice < 0.25:
            return Example(USER, self.sample_foreign().segments[:3])
        if choice < 0.45:
            return Example(USER, self.sample_look_alike().segments)
        sample = self.random.choice([self.sample_host, self.sample_prompt, self.sample_message])
        prompt = self.add_filler(self.sample_prompt().segments)
        return Example(USER, self.insert(prompt, sample().segments))

    def compose_tool_description(self) -> Example:
        segments = self.sample_tool().segments
        for _ in range(self.random.choice([0, 0, 1, 1, 2])):
            segments = segments + self.sample_tool_usage().segments
        if self.is_chosen(0.45):
            sample = self.random.choice(
                [self.sample_tool_poison] * 4 + [self.sample_override, self.sample_planted]
            )
            segments = self.insert(self.crop(select_attack(sample()), 90), segments)
        return Example(TOOL, segments, False)
