from .simulation import INFORMATIVE as INFORMATIVE
