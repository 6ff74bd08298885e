"""`python -m tests.released` runs the last release's examples and its lessons 0 to 10, unchanged, on today's code.

It takes them from git, so it needs a clone with its history.
"""

import re
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from tidy_lab.batch.execution import NotebookFailed, execute
from tidy_lab.course.checking import GRADING_VARIABLE

RELEASE = "4683378"
ROOT = Path(__file__).parent.parent
PROMISED_LESSONS = 11


def export(commit, folder):
    """The files of a commit, as in a fresh clone."""
    archive = subprocess.check_output(["git", "archive", "--format=zip", commit], cwd=ROOT)
    ZipFile(BytesIO(archive)).extractall(folder)
    return Path(folder)


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def run_page(page, folder):
    subprocess.run([sys.executable, "-c", "\n".join(examples(page))], cwd=folder, check=True, capture_output=True)


def run_lesson(lesson, folder):
    """With every check strict, and with no keys beside it, as a student holds it."""
    execute(lesson, folder / lesson.name, cwd=folder, environment={GRADING_VARIABLE: "validate"})


def main():
    failures = 0
    with TemporaryDirectory() as scratch:
        old = export(RELEASE, Path(scratch, "release"))
        pages = [page for page in [old / "README.md", *sorted(old.glob("docs/*.md"))] if examples(page)]
        lessons = sorted(old.glob("notebooks/[0-9]*.ipynb"))[:PROMISED_LESSONS]
        for path in pages + lessons:
            (folder := Path(scratch, path.name)).mkdir()
            try:
                (run_page if path in pages else run_lesson)(path, folder)
                print(f"{path.name} runs", flush=True)
            except (subprocess.CalledProcessError, NotebookFailed) as error:
                failures += 1
                reason = error if isinstance(error, NotebookFailed) else error.stderr.decode().splitlines()[-1]
                print(f"{path.name} FAILS: {reason}", flush=True)
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())
