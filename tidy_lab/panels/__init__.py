"""Panels of reports, and where they come from: simulation, files and data sets."""
