"""Definition 5: the observable features of sources."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tidy_lab.framework.arrays import Bools, Floats


@dataclass(frozen=True, slots=True)
class Features:
    """One row per source. A category is stored as a code, of which only equality matters; missing is NaN."""

    values: Floats
    categorical: Bools
    names: tuple[str, ...]

    def __getitem__(self, sources: Any) -> "Features":
        return Features(self.values[sources], self.categorical, self.names)

    def __len__(self) -> int:
        return len(self.values)

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> "Features":
        """Numeric columns are numbers, and all others are categories."""
        categorical = np.array([dtype.kind not in "iuf" for dtype in table.dtypes], dtype=bool)
        values = np.empty(table.shape)
        for index, (_, column) in enumerate(table.items()):
            if categorical[index]:
                codes = pd.factorize(column)[0]
                values[:, index] = np.where(codes < 0, np.nan, codes)
            else:
                values[:, index] = column.to_numpy(dtype=float, na_value=np.nan)
        return cls(values, categorical, tuple(map(str, table.columns)))
