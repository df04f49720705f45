"""Names each malformed training line, and counts the rest."""

import sys
from collections import Counter
from pathlib import Path

from training.examples import DATA, lines, parse


def main() -> int:
    counts: Counter[str] = Counter()
    for path in [Path(name) for name in sys.argv[1:]] or sorted(DATA.glob("*/*.txt")):
        for number, language, line in lines(path):
            try:
                parse(path.parent.name, language, line)
                counts[path.parent.name] += 1
            except ValueError as error:
                print(f"{path}:{number}: {error}")
                counts["malformed"] += 1
    print(dict(counts))
    return bool(counts["malformed"])


if __name__ == "__main__":
    sys.exit(main())
