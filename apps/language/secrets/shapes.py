"""Keys and tokens that give themselves away by their shape, whatever stands around them."""

import re
from collections.abc import Iterator

from ..skimming import matches
from .spans import Kind, Secret, is_placeholder

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----)[^\x1f])++-----END [A-Z0-9 ]{0,50}-----"
    r"|(?:(?:[ \t\r\n]|\\[nr])*+(?:(?:Proc-Type|DEK-Info|Version):.*+|[A-Za-z0-9+/=]{16,}+))++)"
)
_VENDOR_KEY = re.compile(
    r"""(?<![\w-])(?:
        sk-[\w-]{16,}+ | [srw]k_(?:live|test|prod)_\w{8,}+ | (?:sk|whsec|gsk|hf|r8|npm|ntn)_\w{24,}+
      | gh[pousr]_\w{20,}+ | github_pat_\w{20,}+ | gl(?:pat|rt|dt|ptt)-[\w-]{16,}+
      | (?:xox[a-z]|xapp)-[\w-]{10,}+ | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,}+
      | ya29\.[\w.-]{20,}+ | GOCSPX-[\w-]{20,}+ | SG\.[\w-]{16,}+\.[\w-]{16,}+
      | (?:pypi|xai|pplx|tvly|xkeysib|m0)-[\w-]{30,}+ | (?:shp(?:at|ss|ca|pa)|do[por]_v1)_\w{30,}+
      | (?:lin_api|dckr_pat|sbp|glsa|sntrys|mh[a-z]?)_[\w-]{24,}+ | hv[sb]\.[\w-]{24,}+
      | (?:dapi|SK|key-)[0-9a-f]{32}\b | ATATT[\w=-]{30,}+ | sq0(?:atp|csp)-[\w-]{20,}+
      | [xyzt]prv[1-9A-Za-z]{100,}+ | (?:nvapi|fc)-[\w-]{30,}+ | (?:re|pcsk|lsv2|figd)_\w{30,}+
      | [MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}+ | EAA[A-Za-z0-9]{60,}+ | [0-9a-f]{32}-us\d\d?\b
      | s\.(?=[A-Za-z]{0,23}\d)[A-Za-z0-9]{24}\b
      | AGE-SECRET-KEY-1\w{40,}+ | \d{8,10}:AA[\w-]{30,}+ | [a-z]{2,12}_(?:live|secret)_\w{16,}+
    )""",
    re.X | re.A,
)
_TOKEN = re.compile(
    r"(?<![\w-])(?P<jwt>eyJ[\w-]{8,}+(?:\.[\w-]*+){1,3}\.[\w-]++)"
    r"|hooks\.slack\.com/services/(?P<slack>[\w/]{20,}+)"
    r"|discord(?:app)?\.com/api/webhooks/(?P<discord>[\w/-]{30,}+)"
    r"|://(?P<user>(?=[a-zA-Z_-]{0,64}\d)[\w-]{20,}+)(?=@\w)"
    r"|(?<=/bot)(?P<telegram>\d{8,10}:AA[\w-]{30,}+)",
    re.A,
)
_AWS_SECRET = re.compile(
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b(?s:.{1,60}?)(?<![\w/+])([A-Za-z0-9/+]{40})(?![\w/+])", re.A
)
_URL_PASSWORD = re.compile(r"://[^\s/:]{0,128}+:(?!\d{1,5}[?#,])([^\s/]{1,256})@(?=[\w\[])")


def shaped_secrets(text: str, flat: str) -> Iterator[Secret]:
    for key in _PRIVATE_KEY.finditer(text):
        yield Secret(*key.span(), Kind.PRIVATE_KEY)
    for key in matches(_VENDOR_KEY, text):
        if not key[0].replace("-", "_").isidentifier() or _has_entropy(key[0]):
            yield Secret(*key.span(), Kind.API_KEY)
    for pair in matches(_AWS_SECRET, text):
        yield Secret(*pair.span(1), Kind.API_KEY)
    for token in matches(_TOKEN, text):
        yield Secret(*token.span(token.lastgroup or 0), Kind.TOKEN)
    for url in _URL_PASSWORD.finditer(text):
        if not is_placeholder(url[1]):
            yield Secret(*url.span(1), Kind.PASSWORD)


def _has_entropy(key: str) -> bool:
    """Tell a key from a name with the same prefix, such as `sk-learn-compatible-estimators`."""
    parts = re.split(r"[-_]", key)
    return any(len(part) > 15 or not (part.isalpha() and part.islower()) for part in parts)
