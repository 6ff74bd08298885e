from .reading import list_columns as list_columns
from .reading import read_sources as read_sources
from .simulation import INFORMATIVE as INFORMATIVE
