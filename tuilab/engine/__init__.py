"""The engine: tables, formulas, models and validation, in NumPy and the standard library alone."""
