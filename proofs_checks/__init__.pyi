from . import checker as checker
