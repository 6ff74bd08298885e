"""What the tests and the docstrings' examples share."""

import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl


def pytest_xdist_auto_num_workers(config):
    """The whole suite uses every core. Tests named on the command line run in this process, which starts sooner."""
    return 0 if config.args_source == pytest.Config.ArgsSource.ARGS else None


@pytest.fixture(autouse=True)
def example_setting(request, doctest_namespace):
    """A docstring's example starts with `tl`, `np` and `pd` imported, in an empty folder."""
    if isinstance(request.node, pytest.DoctestItem):
        doctest_namespace.update(tl=tl, np=np, pd=pd)
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
