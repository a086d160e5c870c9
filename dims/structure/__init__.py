"""d-structures: sets of the adversary's actions on which all the learner's actions differ."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
