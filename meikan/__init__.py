"""meikan finds researchers by what they wrote, in Japanese and English."""

from meikan.corpus import Corpus
from meikan.errors import DatabaseError, InputError, MeikanError, NotFoundError
from meikan.records import Author, Paper

__all__ = ["Author", "Corpus", "DatabaseError", "InputError", "MeikanError", "NotFoundError", "Paper"]
