"""The M5 model tree that learns the similarity metric: `growing`, `pruning` and `predicting`, joined in `tree`."""
