from math import ceil
from typing import NamedTuple


class Zone(NamedTuple):
    first_kilo: int
    further_kilo: int
    days: int


LONDON = Zone(395, 60, 1)
MAINLAND = Zone(495, 85, 2)
HIGHLANDS = Zone(950, 150, 4)

ZONE_BY_AREA = {
    **dict.fromkeys(["E", "EC", "N", "NW", "SE", "SW", "W", "WC"], LONDON),
    **dict.fromkeys(["B", "BS", "CF", "EH", "G", "L", "LS", "M", "NE", "OX"], MAINLAND),
    **dict.fromkeys(["HS", "IV", "KW", "ZE"], HIGHLANDS),
}


def price(area: str, grams: int) -> tuple[int, int]:
    zone = ZONE_BY_AREA[area]
    further_kilos = ceil(grams / 1000) - 1
    return zone.first_kilo + further_kilos * zone.further_kilo, zone.days
