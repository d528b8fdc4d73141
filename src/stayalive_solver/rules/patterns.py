"""What a cell's patterns alone say about it. It needs no NumPy, so a command's help can import it."""


def has_fortress_pattern(row_slots: str, column_slots: str) -> bool:
    """Whether each of the two strips under a cell has its only hole at an end notch."""
    return {row_slots, column_slots} <= {"xxo", "oxx"}
