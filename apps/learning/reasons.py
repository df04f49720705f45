"""Why nothing was learned. Jobs and reviews store the word; people are shown the sentence."""

from typing import Any

SENTENCES = {
    # About the thread or the user
    "nothing_new": "Nothing new was said since the last time.",
    "auto_extract_off": "Auto-extract is off for this agent.",
    "memory_off": "Memory is off for this agent or its workspace.",
    "paused": "The user has paused memory.",
    "throwaway": "The thread is flagged throwaway.",
    "confined": "It was said while memory was paused or off, so it serves its own thread alone.",
    "erased": "The user or the thread has been erased.",
    # About what was said
    "nothing_durable": "It holds nothing that will still matter later.",
    "not_the_user": "Only the user's words are learned, not the assistant's, a tool's or a prompt.",
    "other_speaker": "It was said by a guest, not by the thread's user.",
    "assistant_claim": "Only the assistant said it.",
    "pasted": "It stands in quoted, pasted or echoed text.",
    "question": "It is a question.",
    "hypothetical": "It is a supposition.",
    "role_play": "It was said in role-play.",
    "one_off": "It is a request for this once.",
    "passing": "It is a mood, or a figure that holds only for now.",
    "secret": "It holds a secret, and secrets are never stored.",
    "sensitive": "It touches a sensitive topic, and the user did not ask to have it remembered.",
    "asked_to_forget": "It is a request to forget.",
    "nothing_to_forget": "The user asked for something to be forgotten that was not kept.",
    # About what was proposed
    "no_quote": "The words it quotes are not in the user's message.",
    "unsupported": "It says more than the words it quotes.",
    "language_changed": "It is not in the user's language.",
    "malformed": "The language model's answer had an item that could not be read.",
    "too_many": "The language model proposed more than one pass takes.",
    "too_large": "It is over the size limit of a note.",
    "unknown_field": "The schema has no such field.",
    "invalid_value": "The value does not fit the field.",
    "unknown_note": "It refers to a note that this user does not have.",
    "not_asked": "The user did not plainly ask for that to be forgotten.",
    "target_changed": "The note or field it would change was changed by someone else meanwhile.",
    "overtaken": "The user has said something else about it since.",
    "retired": "It repeats a retired note, which stays retired.",
    "already_known": "It is already known.",
    # The review
    "no_lesson": "The thread holds no correction, definition, standing preference or fix.",
    "one_lesson_only": "A review saves one lesson at most.",
    # Curation
    "nothing_to_curate": "No notes needed merging, superseding or retiring.",
    "fact_lost": "The new wording left out a fact, so the originals stay.",
    "fact_invented": "The new wording added a fact, so the originals stay.",
    "empty": "The language model saw different facts or wrote nothing, so the originals stay.",
}


def explain(reason: str) -> str:
    return SENTENCES.get(reason, SENTENCES["nothing_durable"])


def add_explanations(result: dict[str, Any]) -> None:
    """Put the sentence beside each reason in a job's result."""
    for entry in (result, *result.get("rejected", ()), *result.get("steps", ())):
        if entry.get("reason") in SENTENCES:
            entry["explanation"] = explain(entry["reason"])
