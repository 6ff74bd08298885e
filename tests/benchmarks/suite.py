"""`uv run pytest` in a fresh clone, for the last commit and the last release. It takes a quarter of an hour."""

from tests.benchmarks.first_command import against_release


def measure():
    return against_release("pytest")
