"""The M5 model tree that learns the similarity metric: `growing`, then `pruning`, put together in `tree`."""
