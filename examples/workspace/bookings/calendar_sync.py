"""Imports the reservations that guest houses took on other sites."""

from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from bookings.calendars import import_calendar
from bookings.models import House


def import_in_thread(house):
    try:
        import_calendar(house)
    finally:
        connection.close()


def sync_calendars():
    with ThreadPoolExecutor(max_workers=8) as pool:
        pool.map(import_in_thread, House.objects.exclude(calendar_url=""))
