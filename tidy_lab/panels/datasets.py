"""The real panels: one is bundled, and the others are downloaded from their authors and converted on first use."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tidy_lab.bundle import DATA
from tidy_lab.checks import check_choice
from tidy_lab.panels import conversions
from tidy_lab.panels.panel import Panel
from tidy_lab.panels.reading import read_panel

BUNDLED = "pm10_germany"
TABLE_FILES = ("reports.csv", "truth.csv", "sources.csv")
CACHE_VERSION = "v1"  # Raise it when a raw file or a conversion changes.
GITHUB = "https://raw.githubusercontent.com"
TIMEOUTS = (3, 60)  # Seconds to connect, and to wait for the next bytes.


@dataclass(frozen=True)
class Download:
    """Raw files at a pinned address, their SHA-256 hashes, and the function that takes them in this order."""

    address: str
    hashes: dict[str, str]
    convert: Callable[[Path, Path], conversions.Tables]


DOWNLOADS = {
    "pm25_chamber": Download(
        f"{GITHUB}/FEEprojects/PMSensorLabStudyCopenhagenSouthampton_data_analysis/"
        "ed74386972b51b5d0ea1e1b76c4dc5deff353166/datasets/",
        {
            "sensors.rds": "56d64a2017a46f6ac220a34848edd04000ef9c787db187f00d2eaefad1b78e28",
            "dusttrak.rds": "4db4f9fcc5e91aa87174074780f2037ab7879268ae223e5f855965ca3ea744ab",
        },
        conversions.convert_chamber,
    ),
    "pollsters_538": Download(
        f"{GITHUB}/fivethirtyeight/data/fcf572c4fba05a42f1f34f415bd5e6dc389efd68/pollster-ratings/2023/",
        {
            "raw-polls.csv": "f637423f4b17ad7f4506c5fc3884056e6b32fcbc97e67291c4b078cd6a2d5283",
            "pollster-ratings.csv": "8501615e7bff043dd3ed0452b875a93f519cec546c190a5d0a462272c387d923",
        },
        conversions.convert_pollsters,
    ),
    "dft_barriers": Download(
        f"{GITHUB}/JiashuLiang/GSCDB/c6da4d8dbcd19a468c7006e006f7e344d3102959/",
        {
            "Analysis/Reaction_Energies.xlsx": "2a2f4304b382a812d49d9f19d6d83295c2e54267fc961ccb9f80b9a44bc8f2ef",
            "Info/Datasets.xlsx": "41e404e3becdb58a0d7219ebf16826301d46187664e5d1709a7ab16597186289",
        },
        conversions.convert_barriers,
    ),
    "m3_competition": Download(
        f"{GITHUB}/cran/Mcomp/28f4e9babfe26607c9274c2c8d0e900a6aa61eec/data/",
        {
            "M3.rda": "e2693e75fc0fc07d6379dd70f76d23ae4e04e03e5bceaf58b69fdf39b1a25c41",
            "M3Forecast.rda": "8ce73664688b00f1cb07ecba44e1e3258e17ac4493695ba239b67a798818f469",
        },
        conversions.convert_m3,
    ),
    "gefs_innsbruck": Download(
        f"{GITHUB}/cran/ensemblepp/e265d94a793af331711d6fbedb9a587ebde9d419/data/",
        {
            "temp.rda": "b530813345b5dbddf07cbdabe6754a70fe9a338daea24b72a86f19a12695ed92",
            "rain.rda": "c2779be52ad4d7d40b11a04d94ca66855bcb391716adddaf933a4a1f85ff2c08",
        },
        conversions.convert_ensemble,
    ),
    "bluebirds": Download(
        f"{GITHUB}/welinder/cubam/fe5ba700f1adbb489c69af311558d64370d73d36/demo/bluebirds/",
        {
            "labels.yaml": "8b1b28e4b869b19bb03beac476c7073149cef784f9524ebe17380a1292a6126c",
            "gt.yaml": "c9eb769c845ca99495a07b5c28c4290c78436fd8eac65c0747736c4ef8126340",
        },
        conversions.convert_bluebirds,
    ),
}
NAMES = (BUNDLED, *DOWNLOADS)


def load_dataset(name: str) -> Panel:
    """Load a real panel. All but the first are downloaded from their authors once, converted and cached.

    The environment variable ``TIDY_LAB_CACHE`` moves the cache. If the folder named by ``TIDY_LAB_DATA`` holds
    ``NAME/raw/``, the raw files come from there. A failed download is a ``ConnectionError``.

    Parameters
    ----------
    name : str
        ``"pm10_germany"`` (air stations, bundled), ``"pm25_chamber"`` (low-cost dust sensors), ``"pollsters_538"``,
        ``"dft_barriers"`` (methods of quantum chemistry), ``"m3_competition"`` (forecasting methods),
        ``"gefs_innsbruck"`` (a weather ensemble, with two items) or ``"bluebirds"`` (people's yes or no).

    Returns
    -------
    Panel

    Examples
    --------
    >>> len(tl.load_dataset("pm10_germany").ids)
    68
    """
    check_choice("name", name, NAMES)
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

    address = DOWNLOADS[name].address + file
    expected = DOWNLOADS[name].hashes[file]
    file = Path(file).name
    if (root := os.environ.get("TIDY_LAB_DATA")) and (raw := Path(root, name, "raw").expanduser()).is_dir():
        if not (raw / file).is_file() or pooch.file_hash(str(raw / file)) != expected:
            raise ValueError(f"{raw / file} is missing or has another hash than {address}. Download it again.")
        return raw / file
    instead = f"load_dataset({BUNDLED!r}) is bundled and needs no network."
    cache.mkdir(parents=True, exist_ok=True)
    try:
        return Path(pooch.retrieve(address, expected, file, cache, downloader=pooch.HTTPDownloader(timeout=TIMEOUTS)))
    except OSError as error:
        raise ConnectionError(f"{name} could not be downloaded from {address}. Check the network. {instead}") from error
    except ValueError as error:
        raise ValueError(
            f"{address} arrived with the wrong hash, perhaps from a proxy or login page. {instead}"
        ) from error
