"""Notebooks run through papermill: once, over a grid of parameters, or to renew their stored outputs."""
