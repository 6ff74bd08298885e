"""`python -m tests.benchmarks [PART ...]` prints every figure of docs/performance.md. Keep the machine idle."""

import argparse
from importlib import import_module
from pathlib import Path

FILES = sorted(Path(__file__).parent.glob("[!_]*.py"))
PARTS = [path.stem for path in FILES if "\ndef measure(" in path.read_text(encoding="utf-8")]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; default: all")
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no part {unknown.pop()!r}; choose from {', '.join(PARTS)}")
    for part in parts:
        print(f"\n{part}", flush=True)
        for what, value, unit in import_module(f"tests.benchmarks.{part}").measure():
            print(f"  {what:<92} {value:>9.{3 if abs(value) < 1000 else 6}g} {unit}", flush=True)
