"""Figures with controls, one to a module. Show one by leaving it as the last line of a cell."""
