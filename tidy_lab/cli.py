"""The `tidy-lab` command."""

import argparse
import sys
from pathlib import Path

from tidy_lab.course.execution import NotebookFailed
from tidy_lab.course.storing import faults, refresh


def main() -> int:
    parser = argparse.ArgumentParser(prog="tidy-lab")
    command = parser.add_subparsers(required=True).add_parser("refresh")
    command.add_argument("notebooks", nargs="+", type=Path)
    command.add_argument("--size", choices=["full", "quick"], default="full")
    arguments = parser.parse_args()
    for path in arguments.notebooks:
        try:
            print(path, *refresh(path, size=arguments.size), *faults(path), sep="\n  ")
        except NotebookFailed as error:
            sys.exit(f"{path}: {error}")
    return 0
