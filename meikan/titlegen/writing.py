"""Making a network, keeping it as a folder of JSON and safetensors, and writing titles with it."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.torch import load_model, save_model

from meikan.titlegen.casing import usual_forms
from meikan.titlegen.choosing import choose
from meikan.titlegen.examples import Example
from meikan.titlegen.folder import BLUEPRINT, WEIGHTS
from meikan.titlegen.hardware import mixed_precision, ready_to_write
from meikan.titlegen.metadata import Metadata
from meikan.titlegen.networks import paper, small
from meikan.titlegen.networks.pretrained import PretrainedWriter
from meikan.titlegen.networks.writer import Blueprint, Writer
from meikan.titlegen.settings import Settings, preset_of
from meikan.titlegen.survey import Survey

_USUAL_FORMS = 50_000
_CLEAR_MAJORITY = 3
BEAMS = 8


def _network(blueprint: Blueprint, folder: Path | None = None) -> Writer:
    if blueprint.settings.preset == "pretrained":
        return PretrainedWriter(blueprint, folder)
    return (
        paper.PaperWriter(blueprint) if blueprint.settings.preset == "paper" else small.SmallWriter(blueprint)
    )


def new_writer(settings: Settings, survey: Survey) -> Writer:
    design = {"paper": paper.design, "small": small.design}.get(settings.preset)
    overall = survey.title_case[""] > 0
    journals = survey.title_case.items() if "journal" in settings.meta else ()
    styles = {
        name: votes > 0
        for name, votes in journals
        if abs(votes) >= _CLEAR_MAJORITY and (votes > 0) != overall
    }
    return _network(
        Blueprint(
            settings,
            Metadata.of_counts(settings.meta, survey.metadata),
            usual_forms(survey.forms, _USUAL_FORMS),
            styles | {"": overall},
            design(survey, preset_of(settings.preset).words) if design else {},
        )
    )


def save_writer(writer: Writer, folder: Path) -> None:
    blueprint = writer.blueprint
    values = {
        "settings": asdict(blueprint.settings),
        "metadata": blueprint.metadata.tokens,
        "usual_forms": blueprint.usual_forms,
        "title_case": blueprint.title_case,
        "network": blueprint.network,
    }
    (folder / BLUEPRINT).write_text(json.dumps(values, ensure_ascii=False), encoding="utf-8")
    save_model(writer, str(folder / WEIGHTS))
    if isinstance(writer, PretrainedWriter):
        writer.save_base(folder)


def load_writer(folder: Path) -> Writer:
    values = json.loads((folder / BLUEPRINT).read_text(encoding="utf-8"))
    settings = Settings(**values["settings"] | {"meta": tuple(values["settings"]["meta"])})
    metadata = Metadata(settings.meta, values["metadata"])
    blueprint = Blueprint(settings, metadata, values["usual_forms"], values["title_case"], values["network"])
    writer = _network(blueprint, folder)
    load_model(writer, folder / WEIGHTS)
    return ready_to_write(writer.eval())


def write_titles(writer: Writer, examples: Sequence[Example], count: int) -> list[list[tuple[str, float]]]:
    """For each example, `count` titles and their scores; fewer only if a far wider search finds no more."""
    blueprint = writer.blueprint

    def attempt(some: Sequence[Example], beams: int) -> list[list[tuple[str, float]]]:
        with torch.inference_mode(), mixed_precision(writer.device):
            drafted = writer.draft(some, beams)
        styles = [blueprint.title_case.get(each.journal or "", blueprint.title_case[""]) for each in some]
        return [
            choose(drafts, example.abstract_words, blueprint.usual, title_case=style, count=count)
            for example, drafts, style in zip(some, drafted, styles, strict=True)
        ]

    found = attempt(examples, max(BEAMS, count))
    return [
        titles if len(titles) == count else attempt([example], 4 * max(BEAMS, count))[0]
        for example, titles in zip(examples, found, strict=True)
    ]
