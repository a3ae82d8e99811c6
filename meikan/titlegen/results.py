"""What the title model gives back. The CLI's JSON has the same fields."""

from dataclasses import dataclass

from meikan.db.title_models import StoredModel
from meikan.results import PaperInfo, Result


@dataclass(frozen=True)
class TitleModel(Result):
    """`papers` counts the training papers, and `validation_losses` follow the epochs."""

    name: str
    preset: str
    base: str | None
    meta: tuple[str, ...]
    filtered: bool
    papers: int
    parameters: int
    steps: int
    seconds: float
    validation_losses: tuple[float, ...]
    created_at: str

    @classmethod
    def of(cls, stored: StoredModel) -> "TitleModel":
        facts, settings = stored.description, stored.description["settings"]
        return cls(
            stored.name,
            settings["preset"],
            settings["base"],
            tuple(settings["meta"]),
            settings["filtered"],
            facts["papers"],
            facts["parameters"],
            facts["steps"],
            facts["seconds"],
            tuple(facts["validation_losses"]),
            stored.created_at.isoformat(timespec="seconds"),
        )


@dataclass(frozen=True)
class Title(Result):
    """`repeats` is a stored paper whose title is nearly the same."""

    title: str
    score: float
    repeats: PaperInfo | None


@dataclass(frozen=True)
class Suggestions(Result):
    """Titles for one paper, best first, with that paper's own id."""

    id: str | None
    model: str
    titles: tuple[Title, ...]
    warnings: tuple[str, ...]
