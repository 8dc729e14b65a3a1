def waived_message(count: int) -> str:
    return f"Waived {count:,} {'penalty' if count == 1 else 'penalties'}."
