"""The parameters of DBS, which its docstring explains."""

from dataclasses import dataclass

from tidy_lab.checks import check_choice, check_count, check_number
from tidy_lab.framework.diversity import LINKAGES


@dataclass(repr=False, eq=False)
class Settings:
    psi: float = 0.4
    interval: int = 30
    agreement_threshold: float | None = None
    trust_threshold: float | None = None
    # Points that the paper leaves open.
    newcomer_trust: str = "group"
    training_pairs: str = "observed"
    linkage: str = "average"
    pick: str = "random"
    # The paper's future work.
    revision: str = "interval"
    allocation: str = "proportional"
    per_query: bool = False
    # Bounds for large populations and long runs.
    max_clustered: int | None = 300
    max_training_rows: int | None = 15_000

    def __post_init__(self) -> None:
        check_number("psi", self.psi, 0, 1)
        check_count("interval", self.interval)
        for name in ("agreement_threshold", "trust_threshold"):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name))
        for name in ("max_clustered", "max_training_rows"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name), low=2)
        check_choice("newcomer_trust", self.newcomer_trust, ["group", "flat"])
        check_choice("training_pairs", self.training_pairs, ["observed", "all"])
        check_choice("linkage", self.linkage, LINKAGES)
        check_choice("pick", self.pick, ["random", "trusted"])
        check_choice("revision", self.revision, ["interval", "evidence"])
        check_choice("allocation", self.allocation, ["proportional", "optimum"])
        check_choice("per_query", self.per_query, [False, True])
