from .checking import check as check
from .checking import tried as tried
from .exercises import Choice as Choice
from .exercises import Code as Code
from .exercises import Value as Value
from .recording import record as record
