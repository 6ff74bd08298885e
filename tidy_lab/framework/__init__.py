"""The parts of the paper, as plain functions on arrays."""
