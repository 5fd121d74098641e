"""Refusing work that would not fit in memory, before the system kills the program for it."""

from .messages import Fix, InputError, Text

ALWAYS_FITS = 100 * 2**20  # bytes
USABLE_SHARE = 0.8  # of the free memory
LOADED_CELL_BYTES = 75


def available_memory() -> int:
    import psutil

    return int(psutil.virtual_memory().available)


def require_room_to_load(cells: int) -> None:
    """Refuse a sheet that is too large to load. It loads whole, so no sample is offered."""
    needed = LOADED_CELL_BYTES * cells
    if needed > ALWAYS_FITS and needed > (free := available_memory()):
        message = Text(
            "Opening this sheet needs about {needed:.1f} GB of memory, and {free:.1f} GB is free. "
            "Close other programs, or save the sheet as CSV, which needs far less.",
            needed=needed / 1e9,
            free=free / 1e9,
        )
        raise InputError(message)


def require_memory(rows: int, features: int, clusters: int | None = None) -> None:
    """Refuse a run that needs too much memory. With `clusters`, the preparation is done already."""
    # The loop holds the rows in single and in double precision; memberships exist up to 4 times.
    per_row = 12 * (features + 2) + 64 + (8 * features if clusters is None else 32 * clusters)
    if rows * per_row <= ALWAYS_FITS:
        return
    room = USABLE_SHARE * available_memory()
    if rows * per_row > room:
        fitting = max(10, int(float(f"{room / per_row / 2:.1g}")))
        message = Text(
            "This needs about {needed:.1f} GB of memory, and {free:.1f} GB is free. Close other "
            "programs, or cluster a sample of {count:,} rows.",
            needed=rows * per_row / 1e9,
            free=room / USABLE_SHARE / 1e9,
            count=fitting,
        )
        fix = Fix(Text("Use a sample of {count:,} rows", count=fitting), {"sample": fitting})
        raise InputError(message, "sample", (fix,))
