"""One module a benchmark. Its `measure()` returns plain values."""
