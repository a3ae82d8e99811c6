"""Waiting until others wait."""

import time

import psycopg

WAITING = """
    SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'
"""


def await_waiting(url, count):
    deadline = time.monotonic() + 120
    with psycopg.connect(url, autocommit=True) as connection:
        while connection.execute(WAITING).fetchone()[0] < count:
            assert time.monotonic() < deadline
            time.sleep(0.01)
