"""Figures: tables become Charts, which plotly draws on screen and matplotlib draws for print."""
