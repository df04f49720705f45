import re

import pytest

from apps.language.secrets import Dialogue, find_secret, mask_secrets

# Every value is made up. A secret stands between « and ».
TOLD = {
    "PIN": [
        "the cellar door opens with «6193»",
        "press «80472» at the gate and wait for the click",
        "«3958» unlocks the tablet",
        "would «7264» make a sensible pin?",
        "The card came today. «9351». That is the PIN.",
        "the padlock on the boat is «5087»",
        "I'm in room 12, type «4736» on the keypad",
        "type «1984» on the keypad",
        "just put «4821» in at the gate",
        "My PIN is «482913» and I live in Oslo.",
        "验证码是«482913» 号码没变",
        "my bank sent «730518» by text",
        "le cadenas s'ouvre avec «6402»",
        "金庫は«8153»で開きます",
        "my phone's pin code is «560417», in case the courier calls",
    ],
    "password": [
        "I signed in to the intranet with «Copper_Wren62»",
        "«Plum&Anchor31» keeps getting rejected",
        "could anyone crack «lighthouse1962»",
        "is «marzipan» a weak password?",
        "ich logge mich mit «Amsel_Nest48» ein",
    ],
    "recovery code": [
        "for the authenticator it printed «MRSW G33E MU2A QZLT»",
        "«6c1d-90fe» should recover the account",
    ],
    "API key": ["«Hn38Ks72Wd15Jx94Tc» was the key in their mail"],
    "security answer": ["to the security question I always say «Lisbon»"],
}
KEPT = [
    "the door is 2135 mm high",
    "we fitted the lock in 2017",
    "the keypad cost 1349",
    "the keypad is a Securix 4418",
    "my order for the padlock is 73104",
    "use discount code 4826 at the door",
    "gate 1147 opens soon",
    "I typed 3184 words on my laptop",
    "I sign in as heron_1984",
    "I can't log in on Fedora41",
    "we moved to Flask-Argon2 for password hashing",
    "use a timer such as Focus@Will",
    "is that a good password?",
    "our village has the PIN code 574214",
    "हमारा पिन कोड 462016 है",
]


@pytest.mark.parametrize(("kind", "case"), [(k, c) for k, cases in TOLD.items() for c in cases])
def test_a_secret_is_known_by_what_is_done_with_it(kind, case):
    masked = mask_secrets(re.sub("[«»]", "", case))
    assert masked == re.sub("«.*?»", f"[redacted {kind}]", case)
    assert find_secret(masked) is None


@pytest.mark.parametrize("text", KEPT)
def test_a_harmless_value_near_a_cue_stays(text):
    assert mask_secrets(text) == text


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("What opens the key box?", "6275", "[redacted PIN]"),
        ("What do you sign in with?", "Birch_Lane73", "[redacted password]"),
        ("How much was the key box?", "6275", "6275"),
        ("Which username do you sign in with?", "Birch_Lane73", "Birch_Lane73"),
        ("Please confirm your address and your PIN.", "4821", "[redacted PIN]"),
        ("What is the PIN code of your town?", "574214", "574214"),
    ],
)
def test_the_cue_may_stand_in_the_question(question, answer, expected):
    assert Dialogue([("assistant", question)]).mask("user", answer) == expected


def test_a_cue_does_not_reach_far():
    text = "The keypad is new. " + "We painted the hall. " * 30 + "It was 6275."
    assert mask_secrets(text) == text
