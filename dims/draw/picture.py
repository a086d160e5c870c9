"""A figure that notebooks can show although pyplot does not know of it."""

from matplotlib.figure import Figure

from dims.draw.style import DOTS_PER_INCH, render

SCREEN_DOTS_PER_INCH = 96


class Picture(Figure):
    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        png = render(self, "png")
        pixels = int.from_bytes(png[16:20])  # the width, from the file's header
        return png, {"width": pixels * SCREEN_DOTS_PER_INCH // DOTS_PER_INCH}
