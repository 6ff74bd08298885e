"""Replays, comparisons, sweeps and their statistics."""
