"""Answering questions from a build: rankings, their evidence, and profiles."""
