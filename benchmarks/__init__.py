"""tuilab timed beside its peers (`python -m benchmarks`), and by itself (`python -m benchmarks.survey`)."""
