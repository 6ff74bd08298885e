"""The site: `uv run --group docs sphinx-build -W docs OUT`.

Its pages lie all over the repository, so they are copied into one folder, with the same layout. A link that works on
GitHub then works here too.
"""

import inspect
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from sphinx.util.inspect import stringify_signature

import tidy_lab

sys.path.insert(0, str(Path(__file__).parent))
from reference import write_reference

ROOT = Path(__file__).parent.parent
COPIED = [
    "*.md",
    "LICENSE",
    "CITATION.cff",
    "data/NOTICE.md",
    "data/*/LICENSE",
    "docs/*.md",
    "docs/images/*",
    "notebooks/*.ipynb",
]
GUIDES = ["learning", "teaching", "research", "sensors"]
# A page that is not listed follows these.
MANUAL = [
    "data",
    "strategies",
    "adaptive",
    "intervals",
    "workbench",
    "monitor",
    "worlds",
    "api",
    "benchmark",
    "command-line",
    "model-tree",
]
ABOUT = ["docs/replication", "docs/paper-map", "docs/performance", "docs/limits", "docs/writing-lessons"]
ABOUT += ["CONTRIBUTING", "CHANGELOG", "data/NOTICE"]

project = html_title = "tidy_lab"
release = tidy_lab.__version__
author = "the tidy_lab contributors"
html_show_copyright = False
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon", "sphinx.ext.viewcode"]

nb_execution_mode = "off"
nb_code_prompt_show = "Show the answer"
nb_code_prompt_hide = "Hide the answer"
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4
smartquotes = False  # The quotes around a parameter's choices are code.

default_role = "py:obj"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False
autodoc_preserve_defaults = True
autosummary_generate = False
napoleon_use_param = False  # It would repeat a description that two parameters share.
napoleon_custom_sections = [("Attributes", "params_style")]
toc_object_entries_show_parents = "hide"

html_theme = "sphinx_book_theme"
html_static_path = ["style"]
html_css_files = ["site.css"]
html_theme_options = {"home_page_in_toc": True, "navbar_persistent": []}
if repository := os.environ.get("GITHUB_REPOSITORY"):
    html_theme_options |= {
        "repository_url": f"https://github.com/{repository}",
        "repository_branch": os.environ["GITHUB_REF_NAME"],
        "use_repository_button": True,
        "launch_buttons": {"binderhub_url": "https://mybinder.org", "notebook_interface": "jupyterlab"},
    }

staging = TemporaryDirectory()


def setup(app):
    app.srcdir = Path(staging.name, "pages")
    gather(Path(app.srcdir))
    app.connect("builder-inited", keep_figures_in_staging, priority=600)
    app.connect("autodoc-skip-member", skip_other_packages_functions)
    app.connect("autodoc-process-signature", show_shift_tabs_signature)


def show_shift_tabs_signature(app, what, name, member, *_):
    """Sphinx would show that of `__new__`, which only checks the spelling of the parameters."""
    if what == "class":
        return stringify_signature(inspect.signature(member), show_annotation=False), None


def keep_figures_in_staging(app):
    """myst-nb would leave a folder of them beside the site."""
    app.env.mystnb_config.output_folder = str(Path(staging.name, "figures"))


def skip_other_packages_functions(app, what, name, member, skip, options):
    is_function = inspect.isfunction(member) or inspect.isbuiltin(member)
    return skip or (is_function and not str(member.__module__).startswith("tidy_lab"))


def gather(source):
    """Copy the pages. The README becomes the home page, and gains the table of contents."""
    for path in (path for pattern in COPIED for path in ROOT.glob(pattern)):
        copy = source / path.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
        if copy.suffix in (".md", ".ipynb"):
            copy.write_bytes(copy.read_bytes().replace(b"README.md", b"index.md"))
    home = (source / "README.md").rename(source / "index.md")
    with home.open("a", encoding="utf-8") as file:
        for caption, pages in contents(source).items():
            print("\n```{toctree}\n:hidden:", f":caption: {caption}", "", *pages, "```", sep="\n", file=file)


def contents(source):
    """The pages under each heading of the sidebar."""

    def found(pattern):
        return sorted(path.relative_to(source).with_suffix("").as_posix() for path in source.glob(pattern))

    guides = [f"docs/{name}" for name in GUIDES]
    manual = [f"docs/{name}" for name in MANUAL]
    manual += [page for page in found("docs/*.md") if page not in guides + manual + ABOUT]
    return {
        "Guides": guides,
        "Lessons": found("notebooks/[0-9]*.ipynb"),
        "For your own work": found("notebooks/[!0-9]*.ipynb"),
        "Manual": manual,
        "API reference": write_reference(source / "reference"),
        "About": ABOUT,
    }
