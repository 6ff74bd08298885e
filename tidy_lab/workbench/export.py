"""A study's tables as CSV files, and all of it as one HTML page."""

from itertools import count
from pathlib import Path

from tidy_lab.text import write_csv
from tidy_lab.workbench.sections import all_sections
from tidy_lab.workbench.study import Study

STYLE = """
.tidy-report { font: 15px/1.5 system-ui, sans-serif; max-width: 62em; margin: auto; padding: 0 1em 2em }
.tidy-report h2 { margin: 1.4em 0 0.4em; border-bottom: 1px solid #8886 }
.tidy-report p { margin: 0.7em 0; line-height: 1.5 }
.tidy-report pre { background: #8882; padding: 0.8em; font-size: 13px }
.tidy-report table { border-collapse: collapse; font-size: 13px }
.tidy-report :is(td, th) { padding: 0.2em 0.7em; text-align: left; border-bottom: 1px solid #8883 }
"""
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Workbench report</title>
{body}
</html>
"""


def report_html(study: Study) -> str:
    """The report as a fragment that needs no other file, and whose style touches nothing around it."""
    sections = "\n".join(section.to_html() for section in all_sections(study))
    return f'<style>{STYLE}</style>\n<div class="tidy-report">\n<h1>Workbench report</h1>\n{sections}\n</div>'


def export(study: Study, folder: str | Path) -> list[Path]:
    """Write report.html and the tables, and return their paths. Where a name is taken, all get the next free number."""
    page, tables, folder = PAGE.format(body=report_html(study)), study.tables(), Path(str(folder)).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        suffix = f"-{number}" if number > 1 else ""
        report, paths = folder / f"report{suffix}.html", [folder / f"{name}{suffix}.csv" for name in tables]
        if not any(path.exists() for path in paths) and _claim(report):
            break
    report.write_text(page, encoding="utf-8")
    for path, table in zip(paths, tables.values()):
        write_csv(table, path)
    return [report, *paths]


def _claim(path: Path) -> bool:
    """Create the file unless it exists, in one step, so that runs side by side cannot take the same name."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True
