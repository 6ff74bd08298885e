"""What Shift-Tab shows for each public name: a true signature, each parameter, and an example."""

import doctest
import inspect
import re

import pytest

from docs.reference import public_names

PUBLIC = {name: it for _, exports in public_names() for name, it in exports.items() if callable(it)}
METHODS = {
    f"{owner}.{name}": getattr(cls, name)
    for owner, cls in PUBLIC.items()
    if inspect.isclass(cls)
    for name in vars(cls)
    if not name.startswith("_")
    and inspect.isroutine(getattr(cls, name))
    and getattr(cls, name).__module__.startswith("tidy_lab")
}


def described(docstring):
    """The names that head an entry of the sections Parameters, Other Parameters or Attributes."""
    sections = re.split(r"^([A-Z][\w ]+)\n-{3,}$", docstring, flags=re.MULTILINE)[1:]
    bodies = [
        body for title, body in zip(sections[::2], sections[1::2]) if title.endswith(("Parameters", "Attributes"))
    ]
    heads = re.findall(r"^([\w*\\, ]+?)(?: :.*)?$", "\n".join(bodies), re.MULTILINE)
    return {name for head in heads if not head.startswith(" ") for name in re.findall(r"\w+", head)}


@pytest.mark.parametrize("name", PUBLIC | METHODS)
def test_its_docstring_describes_each_parameter_of_a_true_signature(name):
    it = (PUBLIC | METHODS)[name]
    parameters = {name for name in inspect.signature(it).parameters if not name.startswith("_")} - {"self"}
    assert "args" not in parameters
    assert inspect.getdoc(it)
    assert parameters - described(inspect.getdoc(it)) == set()


@pytest.mark.parametrize("name", PUBLIC)
def test_it_has_an_example(name):
    assert doctest.DocTestParser().get_examples(PUBLIC[name].__doc__ or "")
