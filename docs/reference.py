"""The pages of the API reference, one for each package, made from what it exports."""

import inspect

import tidy_lab


def packages():
    """The top level, and each package that it gives as `tl.NAME` and that exports something."""
    exports = [getattr(tidy_lab, name) for name in tidy_lab.__all__]
    return [tidy_lab, *(it for it in exports if inspect.ismodule(it) and hasattr(it, "__all__"))]


def public_names():
    """Each package's exports by name, less those that an earlier package has."""
    seen = set()
    for package in packages():
        exports = {name: getattr(package, name) for name in sorted(package.__all__, key=str.casefold)}
        yield package, {name: it for name, it in exports.items() if not inspect.ismodule(it) and id(it) not in seen}
        seen.update(map(id, exports.values()))


def write_reference(folder):
    """Write the pages, and give their names."""
    folder.mkdir()
    pages = []
    for package, exports in public_names():
        title = package.__name__.replace("tidy_lab", "tl")
        lines = [title, "=" * len(title), "", f".. automodule:: {package.__name__}", ""]
        lines += ["The examples follow ``import tidy_lab as tl``, ``import numpy as np`` and ``import pandas as pd``."]
        lines += ["", ".. autosummary::", "   :signatures: none", ""]
        lines += [f"   {name}" for name, it in exports.items() if callable(it)]
        lines += [f"\n{_entry(name, it)}" for name, it in exports.items()]
        (folder / f"{package.__name__}.rst").write_text("\n".join(lines) + "\n", encoding="utf-8")
        pages.append(f"{folder.name}/{package.__name__}")
    return pages


def _entry(name, it):
    if inspect.isclass(it):
        return f".. autoclass:: {name}\n   :members:"
    if callable(it):
        return f".. autofunction:: {name}"
    return f".. py:data:: {name}\n\n   A {type(it).__name__} of {', '.join(f'``{entry}``' for entry in it)}."
