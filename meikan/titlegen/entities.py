"""A stand-in for GENIA Tagger's entities: runs of words that look like names, with their head noun."""

from collections.abc import Sequence

from meikan.titlegen.casing import is_acronym

PLACEHOLDERS = [f"<NE-{number}>" for number in range(18)]

_HEADS = frozenset(
    """
    antibody antibodies cell cells complex factor factors gene genes kinase kinases line lines mrna promoter
    protein proteins receptor receptors
    """.split()  # noqa: SIM905
)

Entity = tuple[str, ...]


def _is_name(word: str) -> bool:
    mixed = word[0].isalpha() and any(map(str.isdigit, word))
    return mixed or any(map(is_acronym, word.split("-")))


def find_entities(abstract: Sequence[str]) -> list[Entity]:
    """At most 18, the longest first: entity i is written <NE-i>."""
    found: dict[Entity, Entity] = {}
    run: list[str] = []
    for word in [*abstract, "."]:
        if _is_name(word):
            run.append(word)
        elif run:
            entity = (*run, word) if word.lower() in _HEADS else tuple(run)
            found.setdefault(tuple(map(str.lower, entity)), entity)
            run = []
    return sorted(found.values(), key=lambda entity: -len(" ".join(entity)))[: len(PLACEHOLDERS)]


def hide(words: Sequence[str], entities: Sequence[Entity]) -> list[str]:
    """The words in lower case, with a placeholder for each entity."""
    text = f" {'  '.join(words).lower()} "
    for entity, placeholder in zip(entities, PLACEHOLDERS, strict=False):
        text = text.replace(f" {'  '.join(entity).lower()} ", f" {placeholder} ")
    return text.split()


def restore(words: Sequence[str], entities: Sequence[Entity]) -> list[str]:
    hidden = dict(zip(PLACEHOLDERS, entities, strict=False))
    return [part for word in words for part in hidden.get(word, (word,))]
