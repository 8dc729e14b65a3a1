"""Makes a guest from an entry of an imported calendar."""

from bookings.models import Guest


def guest_from(entry):
    return Guest(
        name=entry.get("guest_name", "Guest"),
        email=entry.get("guest_email", ""),
        phone=entry.get("guest_phone", ""),
    )
