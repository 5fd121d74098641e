"""How the reader decides: clues for and against add up, and no single one is a rule."""

Clue = tuple[float, object]  # its weight, and whether it holds


def weigh(*clues: Clue) -> float:
    return sum(weight for weight, holds in clues if holds)
