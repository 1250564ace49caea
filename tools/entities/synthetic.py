"""Generates labelled messages from the model-written templates, the name lists and Faker."""

import random
import re
import unicodedata
from pathlib import Path

from faker import Faker

PERSON, ADDRESS, IGNORED = 1, 2, 3
DIRECTORY = Path(__file__).parent / "templates"
LOCALES = {
    "en": "en_US en_US en_GB en_GB en_CA en_AU en_IN en_IE en_NZ en_PH zu_ZA".split(),
    "de": "de_DE de_DE de_AT de_CH".split(),
    "es": "es_ES es_ES es_MX es_CO es_AR es_CL".split(),
    "fr": "fr_FR fr_FR fr_FR fr_CA fr_CH".split(),
    "other": "it_IT nl_NL nl_BE pt_BR pt_PT pl_PL sv_SE da_DK no_NO fi_FI cs_CZ ro_RO id_ID".split(),
}
NAME_LOCALES = "tr_TR vi_VN en_NG yo_NG ig_NG en_KE sw en_PK hu_HU hr_HR ga_IE fr_BE".split()
PARTICLES = "van|van der|de|de la|von|del|da|dos|di|al|bin|el|ben|le|ten|i|y|de los|St.|Ní|Ó|Mac|zu|von der|du|binti|van den".split(
    "|"
)
SLOT = re.compile(r"<([A-Z#]{1,2})>")
CHOICE = re.compile(r"\{([^{}]*)\}")
POOL_SIZE = 1500


def is_latin(text: str) -> bool:
    return all(ord(character) < 0x250 or 0x1E00 <= ord(character) < 0x2020 for character in text)


def remove_accents(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


def read_lines(name: str) -> list[str]:
    return (DIRECTORY / name).read_text(encoding="utf-8").splitlines()


def read_values() -> dict[str, list[str]]:
    """Returns the lists of `values.txt`, whose lines are `key: value;value`."""
    pairs = (line.split(": ", 1) for line in read_lines("values.txt"))
    return {key: values.split(";") for key, values in pairs}


def sample_pools(locale: str) -> dict[str, list[str]]:
    faker = Faker(locale)
    faker.seed_instance(1)
    methods = "first_name last_name address street_address city company job word".split()
    if locale in NAME_LOCALES:
        methods = methods[:2]
    return {name: [getattr(faker, name)() for _ in range(POOL_SIZE)] for name in methods}


class MessageGenerator:
    def __init__(self, lists: dict[str, list[str]], seed: int):
        """`lists` maps each source of the personal training split to its texts."""
        self.random = random.Random(seed)
        self.values = read_values()
        self.templates = {name: read_lines(f"{name}.txt") for name in "en de es fr data".split()}
        locales = [locale for group in LOCALES.values() for locale in group] + NAME_LOCALES
        self.pools = {locale: sample_pools(locale) for locale in dict.fromkeys(locales)}
        self.locales = list(self.pools)
        self.lists = {source: list(filter(is_latin, texts)) for source, texts in lists.items()}

    def expand_choices(self, template: str) -> str:
        count = 1
        while count:
            template, count = CHOICE.subn(
                lambda match: self.random.choice(match[1].split("|")), template
            )
        return template.replace("\\n", "\n")

    def sample_faker(self, language: str, method: str) -> str:
        return self.random.choice(self.pools[self.random.choice(LOCALES[language])][method])

    def sample_value(self, key: str, language: str) -> str:
        options = self.values.get(f"{key}.{language}", []) + self.values.get(key, [])
        text = self.expand_choices(self.random.choice(options))
        text = re.sub("%", lambda _: str(self.random.randrange(10)), text)
        text = re.sub("§", lambda _: self.random.choice("ABCDEFGHJKLMNPRSTVWX"), text)
        return SLOT.sub(lambda match: self.fill_slot(match[1], language), text)

    def sample_name_part(self, language: str, is_given: bool) -> str:
        draw, choose = self.random.random(), self.random.choice
        method = "first_name" if is_given else "last_name"
        if draw < 0.35:
            name = self.sample_faker(language, method)
        elif draw < 0.55:
            name = choose(self.pools[choose(self.locales)][method])
        elif draw < 0.72:
            name = choose(self.lists["popular-forenames" if is_given else "popular-surnames"])
        else:
            name = choose(self.lists["faker-given" if is_given else "faker-family"])
        return name if is_latin(name) else self.sample_name_part(language, is_given)

    def sample_full_name(self, language: str) -> str:
        given, middle = (self.sample_name_part(language, True) for _ in range(2))
        family, second = (self.sample_name_part(language, False) for _ in range(2))
        forms = {
            f"{given} {family}": 60,
            f"{given} {middle} {family}": 7,
            f"{given} {family} {second}": 50 if language == "es" else 4,
            f"{given} {middle} {family} {second}": 12 if language == "es" else 1,
            f"{given} {family}-{second}": 5,
            f"{given}-{middle} {family}": 8 if language == "fr" else 3,
            f"{given} {self.random.choice(PARTICLES)} {family}": 6,
            f"{given} {family} {self.random.choice(['de', 'i', 'y', 'de la'])} {second}": 3,
            f"{given} {self.random.choice(['del', 'de los', 'de'])} {middle} {family}": 1,
            f"{given[0]} {family}": 1,
            f"{self.sample_value('C', language).split()[0]} {family}": 1,
            f"{given} {self.random.choice(['Al-', 'El-', "O'", 'Mc', "D'"])}{family}": 3,
            f"{given} {middle[0]}. {family}": 3,
            f"{given[0]}. {family}": 3,
            f"{given} {family.upper()}": 10 if language == "fr" else 1,
            f"{family} {given}": 3,
            f"{family.upper()} {given}": 8 if language == "fr" else 1,
            f"{given} {self.sample_faker(language, 'word').capitalize()}": 4,
        }
        return self.random.choices(list(forms), list(forms.values()))[0]

    def sample_address(self, language: str) -> str:
        draw = self.random.random()
        if self.random.random() < 0.2:
            language = self.random.choice(list(LOCALES))
        if language == "en" and draw < 0.25:
            return self.random.choice(self.lists["rrad" if draw < 0.19 else "usaddress"])
        if draw < 0.65 and language != "other":
            return self.sample_value("A", language)
        text = self.sample_faker(language, "address" if draw < 0.88 else "street_address").strip()
        return re.sub(r" *\n", self.random.choice([", ", ", ", ", ", "\n", " "]), text)

    def fill_slot(self, slot: str, language: str) -> str:
        is_generated = self.random.random() < 0.5
        match slot:
            case "N":
                return self.sample_full_name(language)
            case "F" | "L":
                return self.sample_name_part(language, slot == "F")
            case "A":
                return self.sample_address(language)
            case "J":
                return self.sample_faker(language, "job").split(",")[0]
            case "C" if is_generated:
                return self.sample_faker(language, "city")
            case "W" if is_generated or language != "de":
                word = self.sample_faker(language, "word")
                return word if language != "de" or word.istitle() else self.sample_value("W", "de")
            case "R":
                start, end = (self.sample_faker(name, "word") for name in ("en", "other"))
                return (start[:4] + end[-self.random.randint(2, 5) :]).capitalize()
            case "E":
                user = self.sample_full_name(language).lower().replace(" ", ".")
                return remove_accents(user) + self.sample_value("E", language)
        return self.sample_value(slot, language)

    def generate_message(self) -> dict:
        """Returns a row of one to four sentences in one language."""
        language = self.random.choices(["en", "de", "es", "fr"], [4, 2, 2, 2])[0]
        text, spans = "", []
        for _ in range(self.random.randint(1, 4)):
            group = "data" if self.random.random() < 0.07 else language
            template = self.expand_choices(self.random.choice(self.templates[group]))
            if self.random.random() < 0.12:
                template = template.rstrip(".")
            for index, part in enumerate(SLOT.split(template)):
                value = self.fill_slot(part, language) if index % 2 else part
                if index % 2 and part in "NFLA":
                    label = ADDRESS if part == "A" else PERSON
                    spans.append([len(text), len(text) + len(value), label])
                text += value
            text += "" if text.endswith("\n") else self.random.choice("    \n")
        return {"text": text.rstrip().translate(str.maketrans("⟦⟧¦", "{}|")), "spans": spans}
