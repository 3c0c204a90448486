"""Symbolic-regression domain adaptation (Pan et al. 2025)."""
