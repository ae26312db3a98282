"""The dates that MISTRAS writes, whose English names rule out the locale-bound strptime."""

from datetime import datetime

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def local_time(year: str, month: str, day: str, clock: str) -> float | None:
    """Seconds since 1970, from such as 2023, September, 12 and 11:26:10. None if it is no date."""
    try:
        hour, minute, second = map(int, clock.split(":"))
        date = int(year), MONTHS.index(month[:3]) + 1, int(day)
        return datetime(*date, hour, minute, second).timestamp()
    except (ValueError, OverflowError, OSError):
        return None
