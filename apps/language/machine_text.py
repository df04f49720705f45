"""Lines that a program wrote into a message: code, logs, a mail's footer, a chat's prefix."""

import re

_STAMP = r"(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} [ \d]\d (?=\S{5}:))\d\d:\d\d[\d:.,+Z-]{0,20}"
_LEVEL = r"(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|ERR!|FATAL|CRITICAL)(?!\w)"
_LOG = (
    rf"\[?{_STAMP}.{{0,60}}?(?:{_LEVEL}|\w=\S|\w\[\d+\]:)",
    rf"\[?{_STAMP}(?:.*+\n\[?{_STAMP}){{2,}}+",
    rf"(?:npm |\[)?{_LEVEL}(?:[\]:]| .{{0,80}}[\[=:/])",
    r"\d{1,3}(?:\.\d{1,3}){3} - ",
    r"Traceback \(|File \".{1,300}\", line \d|at \S{1,200} ?\(.{0,300}:\d+\)",
    r"(?:Caused by: |Uncaught )?[\w.]{1,100}(?:Error|Exception):",
)
_CODE = (
    r"\$ [a-z./]|\w{1,32}@[\w.-]{1,64}:\S{0,100}[$#] |#include ?[<\"]|#!/",
    r"(?:def|class|function|func|fn) \w{1,64}(?:\(|:$)|(?:const|let|var) \w{1,64} ?=",
    r"import [\w.]{1,100};?$|from [\w.]{1,100} import ",
    r"SELECT .{1,200} FROM |INSERT INTO |UPDATE \S{1,64} SET ",
    r"[a-z_][\w.]{0,64}(?: ?= ?(?:[\"'\[{]|[\w.]{1,64}\()|\(.{0,300}\);?$)",
    r"[\[{]{0,2}\"[^\"\n]{1,64}\" ?: ?(?:[\"\d\[{]|true|false|null)",
    r".{0,200}[{;](?<![\w ];)[ \r]{0,4}$|[\]})]{1,4},?$",
)
# With the comments above it and the indented lines below.
_OUTPUT = re.compile(
    rf"^(?:(?:#|//).{{0,200}}\n){{0,4}}[ \t]{{0,40}}+(?:{'|'.join(_LOG + _CODE)})"
    r".*+(?:\n(?:  |\t).*+)*+",
    re.M,
)

_SENTENCE_START = r"(?:^|(?<=[.!?] ))"
_SENT_FROM = re.compile(
    rf"{_SENTENCE_START}(?:Sent (?:from my |(?:from|via|with|using) [A-Z])|Get Outlook for "
    r"|(?=.{0,50}(?:iPhone|iPad|Android|Galaxy|Samsung|Huawei|Outlook|[Ss]martphone))"
    r"(?:Von meinem .{1,40}gesendet|Gesendet |Envoyé |Enviado |Inviato |Verzonden |Verstuurd "
    r"|Skickat |Wysłane |Отправлено |发自|.{1,20}(?:から送信|에서 보냄|gönderildi))).{0,60}$",
    re.M,
)
_CONFIDENTIAL = re.compile(r"confiden[tc]i|privileged|vertraulich|конфиденц|保密", re.I)
_IN_PARAGRAPH = r"(?:.|\n(?!\r?\n)){0,400}?"
_DISCLAIMER = re.compile(
    rf"{_SENTENCE_START}(?=[^.\n]{{0,40}}(?:e-?mail|message|communication|nachricht|mensa[jg]e"
    r"|courriel|correo|confidential|disclaimer|сообщени|邮件))"
    rf"(?=[^.]{{0,200}}?(?:{_CONFIDENTIAL.pattern}|intended))"
    rf"(?={_IN_PARAGRAPH}(?:recipient|addressee|intended (?:solely|only)|in error|adressat"
    r"|empfänger|destinat|адресат|收件人)).++(?:\n.++)*+",
    re.I | re.M,
)

_TIME_OR_CHANNEL = (
    rf"\[(?!redacted|forgotten)[^\[\]\n]{{1,120}}\](?!\()|{_STAMP}"
    r"|\(?\d\d?:\d\d(?: ?[AP]M)?(?:\)|(?= [-|@<]))|#[a-z][\w-]{1,40}(?=:| [@<\[|])"
)
_SENDER = (
    r" (?!Remember|Forget|Note)[A-Z][\w.-]{1,20}(?: [A-Z][\w.-]{1,20})?"
    r"(?: \([^()\n]{1,40}\))?:(?= )"
)
# In "@maria is my manager" the mention is what the sentence is about.
_MENTION = (
    r"<(?:[@#!][^<>\n]{1,80}|\w{2,32})>|@[\w.-]{1,40}+(?!['’]s| (?:is|was|has|and|ist|est?) (?!it))"
)
_PREFIX = re.compile(
    rf"^(?: *+(?:(?:{_TIME_OR_CHANNEL})(?:{_SENDER})?|{_MENTION})(?:[,:]| [-–|](?= ))?){{1,6}}",
    re.M,
)


def output_spans(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in _OUTPUT.finditer(text)]


def footer_spans(text: str) -> list[tuple[int, int]]:
    patterns = [_SENT_FROM, _DISCLAIMER] if _CONFIDENTIAL.search(text) else [_SENT_FROM]
    return [found.span() for pattern in patterns for found in pattern.finditer(text)]


def prefix_spans(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in _PREFIX.finditer(text)]
