"""Writes an equation of Office or of MathML on one line, so that 1 over 2 does not become 12."""

from .archives import Element, attribute, tag
from .lettering import shifted

SHIFTS = {"msup": (0, 1), "msub": (0, -1), "msubsup": (0, -1, 1), "munderover": (0, -1, 1)}
OFFICE_SHIFTS = {"sup": 1, "deg": 1, "sub": -1, "lim": -1}
UNSEEN = {"annotation", "annotation-xml", "mphantom", "del"}


def linear(element: Element) -> str:
    name = tag(element)
    if name in UNSEEN or name.endswith("Pr"):
        return ""
    if not len(element):
        return (element.text or "") if name == "t" else (element.text or "").strip()
    parts = [linear(child) for child in element if not tag(child).endswith("Pr")]
    if name in ("f", "mfrac"):
        return " " + "/".join(map(_grouped, parts))
    if name in SHIFTS:
        return "".join(map(shifted, parts, SHIFTS[name]))
    if name == "msqrt":
        return "√" + _grouped("".join(parts))
    if name == "mroot":
        return f"{shifted(parts[-1], 1)}√{_grouped(parts[0])}"
    if name == "rad":
        return f"{''.join(parts[:-1])}√{_grouped(parts[-1])}"
    if name in ("d", "mfenced"):
        inside = ", ".join(parts)
        return _sign(element, "begChr", "(") + inside + _sign(element, "endChr", ")")
    if name == "nary":
        return _sign(element, "chr", "∫") + "".join(parts)
    between = {"m": "; ", "eqArr": "; ", "mtable": "; ", "mr": " ", "mtr": " "}.get(name, "")
    return shifted(between.join(parts), OFFICE_SHIFTS.get(name, 0))


def _grouped(text: str) -> str:
    return text if text.isalnum() else f"({text.strip()})"


def _sign(element: Element, name: str, default: str) -> str:
    return attribute(element.find(f"{{*}}{tag(element)}Pr/{{*}}{name}"), "val", default)
