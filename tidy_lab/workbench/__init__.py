"""A study of the user's own sources: which are redundant, which to keep, and how to combine them."""
