"""One model class for phases and for numeric properties, its predictions and its storage."""
