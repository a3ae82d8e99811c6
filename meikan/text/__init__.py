"""Normalising, tokenising and personal names."""
