"""Alloys with their conditions and measurements, and where they come from."""
