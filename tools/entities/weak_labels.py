"""Labels the passages that the teacher has not read, from the name lists and priors."""

import re
from collections import Counter

from lexicon import LATIN_WORD, fold_word
from synthetic import IGNORED, PERSON

CAPITALISED_RUN = re.compile(r"\b[A-ZÀ-Þ]\w*(?:(?:[ '’-]|(?<= [A-Z])\. )[A-ZÀ-Þ]\w*)*")
TECHNICAL_SOURCES = re.compile("copilot|cursor|tldr|toolsdk|ui-strings|translated")
# A surname counts as introduced for this many passages.
SURNAME_LIFETIME = 25


class WeakLabeller:
    """Marks clear names, ignores words that may be names, and leaves the rest as negatives."""

    def __init__(self, passages: list[dict], lists: dict[str, list[str]], priors: dict):
        counts = Counter(word for row in passages for word in LATIN_WORD.findall(row["text"]))
        self.common_words = {
            fold_word(word)
            for word, count in counts.items()
            if word.islower() and count > max(1, counts[word.capitalize()] / 4)
        }
        given = set(map(fold_word, lists["faker-given"] + lists["popular-forenames"]))
        family = set(map(fold_word, lists["faker-family"] + lists["popular-surnames"]))
        people = {word for word, prior in priors.items() if prior[1] > 0.3}
        self.other_words = self.common_words | {w for w, prior in priors.items() if prior[1] < 0.1}
        self.given_names = (given & people) - self.common_words
        self.name_words = people | ((given | family) - self.common_words)
        self.people = people
        self.passage_index = 0
        self.surnames: dict[str, int] = {}

    def find_spans(self, text: str, source: str, is_prose: bool) -> list[list[int]]:
        """Returns `[start, end, label]` spans. Call it with the passages in document order."""
        self.passage_index += 1
        spans = []
        for match in CAPITALISED_RUN.finditer(text):
            words = [fold_word(word) for word in re.findall(r"\w\w+", match[0])]
            rare_words = [word for word in words if word not in self.common_words]
            before = text[max(0, match.start() - 6) : match.start()].lower()
            if TECHNICAL_SOURCES.search(source):
                if len(words) > 1 and not self.name_words.isdisjoint(rare_words):
                    spans.append([*match.span(), IGNORED])
            elif is_prose and not before.endswith("the ") and self.is_name(words):
                self.surnames[words[-1]] = self.passage_index + SURNAME_LIFETIME
                spans.append([*match.span(), PERSON])
            elif len(words) == 1 and re.search(r"\b(?:in|near) $", before):
                continue
            elif not self.name_words.isdisjoint(words) or (
                is_prose and not self.other_words.issuperset(words)
            ):
                spans.append([*match.span(), IGNORED])
        return spans

    def is_name(self, words: list[str]) -> bool:
        if len(words) == 1:
            return self.surnames.get(words[0], 0) >= self.passage_index
        return (
            2 <= len(words) <= 3
            and words[0] in self.given_names
            and all(word in self.people or word not in self.other_words for word in words)
        )
