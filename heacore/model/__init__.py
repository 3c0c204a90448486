"""One model class for phases and for numeric properties, stored as JSON and arrays."""

from heacore.model.model import Model
from heacore.model.result import Result, load_result
from heacore.model.storage import load_model

__all__ = ["Model", "Result", "load_model", "load_result"]
