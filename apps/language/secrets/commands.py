"""Secrets that a command, a connection string or a setting gives away by where they stand."""

import re
from collections.abc import Iterator

from ..skimming import matches
from .spans import MASKED, Kind, Secret, is_placeholder

_VALUE = (
    rf"""(?:"([^"\n{MASKED}]{{1,256}})"|'([^'\n{MASKED}]{{1,256}})'"""
    rf"""|([^\s"'`;&|-][^\s"'`;]{{2,255}}))"""
)
_QUOTED = rf"""(?:"([^"\n{MASKED}]{{1,256}})"|'([^'\n{MASKED}]{{1,256}})')"""
_ARGUMENTS = r"\b[^\n|;&]{0,200}?"
# In each, the last group that matches is the password.
_PLACES = re.compile(
    "|".join(
        [
            rf"--[a-z-]{{0,20}}(?:pass(?:word|phrase|wd)?|pwd)[ =]{_VALUE}",
            rf" -(?:storepass|keypass|password|pw) {_VALUE}",
            rf" -pass(?:in|out)? pass:{_VALUE}",
            rf"\bnmcli{_ARGUMENTS} password {_VALUE}",
            r" -u [\w.\\/-]{1,64}%(\S{3,128})",
            rf"\b(?:sshpass|mongo(?:sh|dump|restore)?|(?:docker|podman|az|oc|cf) login|sqlcmd|zip"
            rf"|unzip|ipmitool|mosquitto_[ps]ub){_ARGUMENTS} -p {_VALUE}",
            rf"\b(?:mysql\w{{0,5}}|mariadb|7z|sshpass|unrar){_ARGUMENTS} (?-i:-p){_VALUE}",
            rf"\bredis-cli{_ARGUMENTS} -a {_VALUE}",
            rf"\bldap[a-z]{{3,6}}{_ARGUMENTS} (?-i:-w) {_VALUE}",
            rf"\b(?:curl|https?|wget){_ARGUMENTS} (?:-u|--user|-a|--auth)[ =]?[\"']?"
            r"[\w.@-]{1,64}:([^\s\"']{1,128})",
            rf"\bhtpasswd -\w{{0,3}}b\w{{0,3}} \S{{1,200}} \S{{1,64}} {_VALUE}",
            rf"\becho (?:-n )?{_VALUE} ?\| ?(?:sudo -s|chpasswd"
            rf"|passwd|[^\n|]{{0,80}}password-stdin)",
            rf"/user:\S{{1,64}} (?!/){_VALUE}",
            r"\b(?:sqlplus|expdp|impdp) \w{1,64}/([^\s@]{1,128})",
            rf"\b(?:identified (?:with \w{{1,40}} )?by|with (?:\w{{1,20}} ){{0,3}}password"
            rf"|convertto-securestring(?: -string)?) {_QUOTED}",
            rf"\b(?:login \S{{1,64}}\s{{1,9}}password(?= \S+$)|requirepass|masterauth) {_VALUE}",
            rf"(?:auth ?= ?|basicauth|\.login)\( ?[\"'][^\"'\n]{{1,64}}[\"'], ?{_QUOTED}",
            rf"\((?:\"|')\w{{0,40}}(?:password|secret)[\"'], ?{_QUOTED}",
            rf"\bname: \w{{0,40}}(?:password|secret|token|api_key)\s{{1,40}}value: {_VALUE}",
        ]
    ),
    re.I | re.M,
)
_HINT = re.compile(
    r" -|--|/user:|pass|secret|token|auth|key|psk|login|identified|sqlplus|pdp|secure"
)
_SETTING = re.compile(
    r"(?P<name>(?:[_.-]pass|psk|secret|token|(?:api|secret"
    r"|access|private|signing|encryption)_?key))"
    rf"[\"']? ?(?:=>|:=|[:=]) ?(?=\S){_VALUE}",
    re.I,
)
_KINDS = {"secret": Kind.TOKEN, "token": Kind.TOKEN, "key": Kind.API_KEY}
_NO_VALUE = re.compile(r"\d{1,5}|yes|no|on|off|token|string|[~.]?/.*|\w+://.*|.*\.\.\.|.*…", re.I)


def secrets_in_commands(text: str, flat: str) -> Iterator[Secret]:
    if not _HINT.search(flat):
        return
    for found in matches(_PLACES, text):
        group = found.lastindex or 0
        if not is_placeholder(found[group]) and not _is_prose(found):
            yield Secret(*found.span(group), Kind.PASSWORD)
    for found in matches(_SETTING, text):
        group, name = found.lastindex or 0, found["name"]
        value, is_quoted = found[group], found[0].endswith(("'", '"'))
        # Unquoted after a lower-case name, it may be a variable.
        is_literal = is_quoted or (name.isupper() and "=" in found[0])
        if (
            is_literal
            and len(value) > 3
            and not (is_placeholder(value) or _NO_VALUE.fullmatch(value))
        ):
            kind = next((it for end, it in _KINDS.items() if name.lower().endswith(end)), None)
            if not (kind and " " in value):
                yield Secret(*found.span(group), kind or Kind.PASSWORD)


def _is_prose(found: re.Match[str]) -> bool:
    """As in "the --password flag"."""
    return found[0].endswith((" flag", " option", " argument", " and", " for", " does", " but"))
