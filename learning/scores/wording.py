from core.text import counted


def waived_message(count: int) -> str:
    return f"Waived {counted(count, 'penalty', 'penalties')}."
