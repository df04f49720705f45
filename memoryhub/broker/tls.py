"""Left alone, kombu connects to rediss:// and amqps:// without checking who answers."""

import ssl
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from memoryhub.environment import malformed

_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_ALWAYS_ON = {"ssl_cert_reqs": ("required", "cert_required"), "ssl_check_hostname": ("true",)}


def verified(url: str) -> tuple[str, dict[str, Any] | None]:
    """The URL without its TLS parameters, which would replace ours, and the options to use."""
    parts = urlsplit(url)
    if parts.scheme not in ("rediss", "amqps"):
        return url, None
    query = dict(parse_qsl(parts.query))
    for name, allowed in _ALWAYS_ON.items():
        if query.pop(name, allowed[0]).lower() not in allowed:
            expected = f"without {name}. To trust your own CA, add ?ssl_ca_certs=FILE"
            raise malformed("BROKER_URL", expected)
    options: dict[str, Any] = {name: query.pop(name) for name in list(query) if name[:3] == "ssl"}
    for name in _FILES:
        if name in options and not Path(options[name]).is_file():
            raise malformed("BROKER_URL", f"a URL whose {name} names a file that exists")
    options["ssl_cert_reqs"] = ssl.CERT_REQUIRED
    if parts.scheme == "rediss":
        options["ssl_check_hostname"] = True
    else:
        options = {name.removeprefix("ssl_"): value for name, value in options.items()}
        options["server_hostname"] = parts.hostname
    return parts._replace(query=urlencode(query)).geturl(), options
