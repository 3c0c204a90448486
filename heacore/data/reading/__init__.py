"""One reader for the spreadsheets that metallurgists have."""

from heacore.data.reading.options import ReadOptions
from heacore.data.reading.read import outline, read_dataset

__all__ = ["ReadOptions", "outline", "read_dataset"]
