from . import latex as latex
from . import notebook as notebook
from . import style as style
from .drawings import figure as figure
from .drawings import require_format as require_format
from .drawings import save as save
from .drawings import to_latex as to_latex
