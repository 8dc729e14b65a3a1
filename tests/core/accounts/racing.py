from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import connection


def at_once(act, arguments):
    """Call `act` with each argument, in threads that start together."""
    start = Barrier(len(arguments))

    def run(argument):
        start.wait()
        try:
            return act(argument)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(arguments)) as threads:
        return list(threads.map(run, arguments))
