"""Named classes and games. Each is a function, and also a spec such as `thresholds:n=7`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
