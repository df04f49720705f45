"""django-unfold's settings. The colours are those of static/memoryhub/colours.css."""

_WEIGHTS = "50 100 200 300 400 500 600 700 800 900 950".split()
_GREYS = "f7f7f5 f0f1ee e2e4e0 cdd3cf a0aba7 66706c 48524e 3a4441 2e3634 1a1f1e 121615"
_TEALS = "f0faf8 e2f2ef b9e6df 8cdcd1 5ecfc0 2fb3a3 0f766e 0d6b64 115e59 16332f 0b1f1c"
_LOGO = "/static/memoryhub/logo.svg"


def _shades(colours: str) -> dict[str, str]:
    return {weight: f"#{code}" for weight, code in zip(_WEIGHTS, colours.split(), strict=True)}


UNFOLD = {
    "SITE_TITLE": "memoryhub admin",
    "SITE_HEADER": "memoryhub admin",
    "SITE_URL": None,
    "SITE_ICON": _LOGO,
    "SITE_FAVICONS": [{"rel": "icon", "href": _LOGO}],
    "BORDER_RADIUS": "8px",
    "COLORS": {"base": _shades(_GREYS), "primary": _shades(_TEALS)},
    "STYLES": ["/static/memoryhub/admin.css"],
    "SCRIPTS": ["/static/memoryhub/admin.js", "/static/memoryhub/once.js"],
}
