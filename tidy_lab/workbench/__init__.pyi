from .inputs import open_panel as open_panel
from .report import Report as Report
from .study import Study as Study
from .upload import Upload as Upload
