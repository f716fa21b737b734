"""Repeats the measurements of docs/figures.md, which gives each command and the formats of the data."""
