"""Finds the parts of a phrase."""

from . import lexicon


def split_subject(text: str) -> tuple[str, str, str] | None:
    """ "our fiscal year starts in May" as its subject, its verb and the rest."""
    tokens = text.split()
    for index, token in enumerate(tokens[1:9], start=1):
        word, previous = token.lower(), tokens[index - 1].lower()
        if previous in lexicon.DETERMINERS:
            continue
        if word in {"i", "we", "you", "that", "which", "who", "to"}:
            return None
        following = tokens[index + 1].lower() if index + 1 < len(tokens) else ""
        plural = lexicon.lemma(previous, "NOUN") != previous
        agrees = lexicon.is_base_verb(word) if plural else lexicon.is_third_person(word)
        is_verb = agrees and following and following not in lexicon.AUXILIARIES | {"of"}
        if word in lexicon.AUXILIARIES | {"turned"} or is_verb or word in {"always", "never", "only", "now"}:
            return " ".join(tokens[:index]), word, " ".join(tokens[index + 1 :])
    return None
