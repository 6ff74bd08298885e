"""Definition 5: the observable features of sources."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tidy_lab.framework.arrays import Bools, Floats


@dataclass(frozen=True, slots=True)
class Features:
    """Definition 5: what can be seen of each source without asking it. Index it by source numbers.

    Parameters
    ----------
    values : ndarray
        A row per source. A category is stored as a code, of which only equality matters. Missing is NaN.
    categorical : ndarray of bool
        Which columns are categories.
    names : tuple of str
        The columns' names.

    Examples
    --------
    >>> tl.framework.Features.from_table(pd.DataFrame({"owner": ["farm", "club"], "battery": [80, 12]})).values
    array([[ 0., 80.],
           [ 1., 12.]])
    """

    values: Floats
    categorical: Bools
    names: tuple[str, ...]

    def __getitem__(self, sources: Any) -> "Features":
        return Features(self.values[sources], self.categorical, self.names)

    def __len__(self) -> int:
        return len(self.values)

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> "Features":
        """Features from a table.

        Parameters
        ----------
        table : DataFrame
            A row per source. Numeric columns are numbers, and all others are categories.
        """
        categorical = np.array([dtype.kind not in "iuf" for dtype in table.dtypes], dtype=bool)
        values = np.empty(table.shape)
        for index, (_, column) in enumerate(table.items()):
            if categorical[index]:
                codes = pd.factorize(column)[0]
                values[:, index] = np.where(codes < 0, np.nan, codes)
            else:
                values[:, index] = column.to_numpy(dtype=float, na_value=np.nan)
        return cls(values, categorical, tuple(map(str, table.columns)))
