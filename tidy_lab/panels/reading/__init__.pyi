from .read import list_columns as list_columns
from .read import read_panel as read_panel
from .read import read_sources as read_sources
