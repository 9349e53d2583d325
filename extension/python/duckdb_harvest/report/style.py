"""What the page and the figures share. Colour never carries a meaning alone: a label or shape repeats it."""

INK = "#1c2430"
MUTED = "#5b6675"
GRID = "#e4e8ee"
# Okabe and Ito's palette, which readers with any common colour blindness tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
# ColorBrewer's blue to red, and one hue from light to dark.
DIVERGING = ("#2166ac", "#92c5de", "#f7f7f7", "#f4a582", "#b2182b")
SEQUENTIAL = ("#f7fbff", "#c6dbef", "#6baed6", "#2171b5", "#08306b")
# The diverging scales reach at least this far, so that noise stays pale.
LEAST_Z, LEAST_R = 6.0, 0.4


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def shortened(name: str, letters: int = 14) -> str:
    """Names tend to differ at their ends."""
    return name if len(name) <= letters else f"…{name[1 - letters :]}"
