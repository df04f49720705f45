"""How large a place is. Someone lives in one town and one country, and in both at once."""

import re
from functools import cache
from importlib.resources import files
from typing import Literal

_OTHER_COUNTRY_NAMES = "uk, united kingdom, great britain, us, usa, america, uae, holland, czechia"
_CITY_STATES = {"singapore", "monaco", "hong kong", "macau", "luxembourg", "gibraltar"}
_REGIONS = """
    england, scotland, wales, northern ireland, ontario, quebec, alberta, british columbia,
    queensland, new south wales, alabama, alaska, arizona, arkansas, california, colorado,
    connecticut, delaware, florida, hawaii, idaho, illinois, indiana, iowa, kansas, kentucky,
    louisiana, maine, maryland, massachusetts, michigan, minnesota, mississippi, missouri, montana,
    nebraska, nevada, new hampshire, new jersey, new mexico, north carolina, north dakota, ohio,
    oklahoma, oregon, pennsylvania, rhode island, south carolina, south dakota, tennessee, texas,
    utah, vermont, virginia, west virginia, wisconsin, wyoming"""

Extent = Literal["town", "region", "country"]


@cache
def _extents() -> dict[str, Extent]:
    table = files("tzdata").joinpath("zoneinfo/iso3166.tab").read_text(encoding="utf-8").lower()
    listed = re.sub(r"(.+) \((north|south)\)", r"\2 \1", re.sub(r"(?m)^..\t", "", table))
    countries = {*re.findall(r"(?m)^\w[^(\n]*\w", listed), *_OTHER_COUNTRY_NAMES.split(", ")}
    return {
        **{name.strip(): "region" for name in _REGIONS.split(",")},
        **dict.fromkeys(countries - _CITY_STATES, "country"),
    }


def extent_of(place: str) -> Extent:
    """A name that is not known counts as a town."""
    return _extents().get(place.lower().removeprefix("the ").strip(" ."), "town")
