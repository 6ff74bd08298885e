"""What notebooks call (`check`, `record`), and the tools that run them and hand them out."""

from tidy_lab.course.exercises import check
from tidy_lab.course.recording import record

__all__ = ["check", "record"]
