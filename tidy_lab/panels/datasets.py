"""The real panels: one is bundled, and two are downloaded from their authors and converted on first use."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tidy_lab.bundle import DATA
from tidy_lab.checks import check_choice
from tidy_lab.panels.conversions import Tables, convert_chamber, convert_pollsters
from tidy_lab.panels.panel import Panel
from tidy_lab.panels.reading import read_panel

BUNDLED = "pm10_germany"
TABLE_FILES = ("reports.csv", "truth.csv", "sources.csv")
CACHE_VERSION = "v1"  # Raise it when a raw file or a conversion changes.


@dataclass(frozen=True)
class Download:
    """Raw files at a pinned address, their SHA-256 hashes, and the function that takes them in this order."""

    address: str
    hashes: dict[str, str]
    convert: Callable[[Path, Path], Tables]


DOWNLOADS = {
    "pm25_chamber": Download(
        "https://raw.githubusercontent.com/FEEprojects/PMSensorLabStudyCopenhagenSouthampton_data_analysis/"
        "ed74386972b51b5d0ea1e1b76c4dc5deff353166/datasets/",
        {
            "sensors.rds": "56d64a2017a46f6ac220a34848edd04000ef9c787db187f00d2eaefad1b78e28",
            "dusttrak.rds": "4db4f9fcc5e91aa87174074780f2037ab7879268ae223e5f855965ca3ea744ab",
        },
        convert_chamber,
    ),
    "pollsters_538": Download(
        "https://raw.githubusercontent.com/fivethirtyeight/data/"
        "fcf572c4fba05a42f1f34f415bd5e6dc389efd68/pollster-ratings/2023/",
        {
            "raw-polls.csv": "f637423f4b17ad7f4506c5fc3884056e6b32fcbc97e67291c4b078cd6a2d5283",
            "pollster-ratings.csv": "8501615e7bff043dd3ed0452b875a93f519cec546c190a5d0a462272c387d923",
        },
        convert_pollsters,
    ),
}


def load_dataset(name: str) -> Panel:
    """A real panel: "pm10_germany" (bundled), "pm25_chamber" or "pollsters_538" (downloaded once, then cached).

    The environment variable TIDY_LAB_CACHE moves the cache. If the folder named by TIDY_LAB_DATA holds `NAME/raw/`,
    the raw files come from there and nothing is downloaded.
    """
    check_choice("name", name, [BUNDLED, *DOWNLOADS])
    folder = DATA / name if name == BUNDLED else _converted(name)
    return read_panel(*(folder / file for file in TABLE_FILES))


def _converted(name: str) -> Path:
    import pooch

    cache = Path(os.environ.get("TIDY_LAB_CACHE") or pooch.os_cache("tidy_lab")).expanduser() / name
    folder = cache / CACHE_VERSION
    if not all((folder / file).is_file() for file in TABLE_FILES):
        tables = DOWNLOADS[name].convert(*(_raw_file(name, file, cache / "raw") for file in DOWNLOADS[name].hashes))
        folder.mkdir(parents=True, exist_ok=True)
        # Each file appears whole or not at all, also when a run is interrupted or several convert at once.
        with TemporaryDirectory(dir=cache) as scratch:
            for table, file in zip(tables, TABLE_FILES):
                table.to_csv(Path(scratch, file), index=False)
                Path(scratch, file).replace(folder / file)
    return folder


def _raw_file(name: str, file: str, cache: Path) -> Path:
    import pooch

    address, expected = DOWNLOADS[name].address + file, DOWNLOADS[name].hashes[file]
    if (root := os.environ.get("TIDY_LAB_DATA")) and (raw := Path(root, name, "raw").expanduser()).is_dir():
        if not (raw / file).is_file() or pooch.file_hash(str(raw / file)) != expected:
            raise ValueError(f"{raw / file} is missing or has another hash than {address}. Download it again.")
        return raw / file
    instead = f"load_dataset({BUNDLED!r}) is bundled and needs no network."
    cache.mkdir(parents=True, exist_ok=True)
    try:
        return Path(pooch.retrieve(address, expected, file, cache))
    except OSError as error:
        raise ConnectionError(f"{name} could not be downloaded from {address}. Check the network. {instead}") from error
    except ValueError as error:
        raise ValueError(
            f"{address} arrived with the wrong hash, perhaps from a proxy or login page. {instead}"
        ) from error
