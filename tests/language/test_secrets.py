import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.language.secrets import Dialogue, find_secret, mask_secrets

# Every value here is made up or a published test number. Keys are assembled, to spare scanners.
RANDOM = "Zx9Qw3Er7Ty1Ui5Op2As8Df4Gh6Jk0Lm"
KEY_BODY = f"MIIE{RANDOM}\n{RANDOM}=="
BEGIN, END = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))

# The secret stands between « and ».
SECRETS = {
    "password": [
        "the router password is «butterfly»",
        "my wifi password is «sunflower meadow», ok?",
        "remember my password is «excellent»",
        "about the wifi password, it's «bluebird»",
        "I use «marmalade» as my password",
        "my password is «hunter2»",
        "My password is «sunshine».",
        "my password is «sunshine» and my username is bob",
        "the wifi password's «Blue$ky99», can you make a QR code?",
        "password for the staging db is «t0ps3cret!»",
        'the password is "«open sesame now»"',
        "my passphrase is «correct horse battery staple»",
        "I changed my password to «Winter2031» last night",
        "here's my password, it's «Tr0ub4dor&3»",
        "user: bob pass: «qwerty»",
        "pw «k9!xT2mm»",
        "Password:\n«Xy7kkpq2»",
        "**Password:** «Xy7kkpq2»",
        "DB_PASSWORD=«swordfish»",
        "PGPASSWORD=«s3cret» psql -h db",
        '{"user": "bob", "password": "«letmein»"}',
        '{\\"password\\": \\"«letmein»\\"}',
        "Server=db;Pwd=«a1b2c3»;Database=shop",
        "<password>«a1b2c3d4»</password>",
        "«Hunter2!» is my password",
        "my login is bob@example.com / «Summer2030»",
        "I use «Maple#2291» for all my passwords",
        "my password, «Zebra!Cake7», keeps getting rejected",
        "username jdoe, password «orangejuice»",
        "wifi: HomeNet / «sunflower2020»",
        "my netflix password is: «marmalade»",
        "my password is «iloveyou» what do you think",
        "my password is «Fluffy» by the way",
        "my password is «p@ss.word1»",
        "my password is «Bob@home.99»",
        "the password is '«darling»'",
        "connect to postgres://app:«p@ss:w0rd»@db.example.com/shop",
        "redis://:«abc123»@cache:6379",
        "curl -u admin:«letmein» https://example.com",
        "mysql -u root -p«Secret1» shop",
        "mi contraseña es «gato1234»",
        "mein Passwort ist «Sommer99»",
        "我的密码是«abc12345»，别忘了",
    ],
    "PIN": [
        "my PIN is «4821»",
        "the pin for my debit card is «0092».",
        "the code to my safe is «22-41-09»",
        "passcode is «482916»",
        "door code: «7731»",
        "I changed my pin to «9034»",
        "the verification code is «482 913»",
    ],
    "API key": [
        f"use «sk-proj-{RANDOM}» for this",
        f"«ghp_{RANDOM}abcd»",
        f"«AKIA{'IOSFODNN7EXAMPLE'}»",
        f"«xoxb-{'1234567890'}-{RANDOM}»",
        f"STRIPE_KEY=«sk_live_{RANDOM}»",
        "SECRET_KEY = '«made-up-k#9x!2(lq0@z$8w)v7^m1»'",
        "my api key is «9f8e7d6c5b4a39281706»",
        "api key: «123e4567-e89b-12d3-a456-426614174000»",
        f"aws_secret_access_key = «wJalr/K7MDENG/{RANDOM}»",
        f"the key for the weather service is «{RANDOM}»",
        f"https://example.com/v1?apikey=«{RANDOM}»&q=rain",
    ],
    "token": [
        f"Authorization: Bearer «{RANDOM}»",
        f"«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{RANDOM}»",
        f'authToken: "«{RANDOM}»"',
        f"here is the token «{RANDOM}».",
    ],
    "private key": [f"«{BEGIN}\n{KEY_BODY}\n{END}»\nwhy?", f"«{BEGIN}\n{KEY_BODY}»\nit is cut off"],
    "recovery phrase": [
        "seed phrase: «apple river stone cloud maple tiger lemon piano glass ocean brick candle»"
    ],
    "card number": [
        "«4111 1111 1111 1111»",
        "pay with «4242-4242-4242-4242» 12/29",
        "amex «3782 822463 10005»",
        "room 12 «5555555555554444» thanks",
        "for the order use card no.«4111111111111111»",
        "my card number is «1234 5678 9012 3456»",
        "卡号«4111111111111111»谢谢",
    ],
    "card security code": ["cvv «123»", "the CVC is «9876»"],
    "bank account number": [
        "send it to «DE89 3704 0044 0532 0130 00» please",
        "«GB82WEST12345698765432»",
        "my account number is «31926819»",
        "sort code «60-16-13»",
    ],
    "national id number": [
        "it's «078-05-1120»",
        "my ssn is «078051120»",
        "NI number «QQ 12 34 56 C»",
        "my passport number is «X1234567»",
        "Aadhaar: «2345 6789 0123»",
        "身份证«11010519491231002X»",
    ],
}
ORDINARY = [
    "I can't remember my password, it's driving me mad",
    "remember that my password is in the vault",
    "my password is not working",
    "My password is wrong. The password is expired, and the password was reset.",
    "the password is too short",
    "the password is case-sensitive",
    "the password is 12 characters long",
    "my password is in 1Password",
    "my password manager is Bitwarden",
    "a password is required",
    "I forgot my password again",
    "how do I change my password to something stronger?",
    "password reset fails with ERR-4012",
    "my password is rejected every single time",
    "the password is getting rejected",
    "I reset my password on iPhone15 yesterday",
    "the password reset page is broken in Safari17",
    "id 41111111-1111-1111-a456-426614174abc",
    "id 0c5c711a-8aba-4207-9940-80920eeef564",
    "commit 9fceb02 fixes the password form",
    "Forgot password: click the link",
    "password = os.environ['DB_PASSWORD']",
    "password: ${DB_PASSWORD}",
    "def connect(user: str, password: str):",
    "connect(user=user, password=password)",
    "postgres://app:<password>@db/shop",
    "http://localhost:8000/users/@me",
    "pwd is /home/ana/project2",
    "first pass: outline",
    "my boarding pass is 22A",
    "the token is expired",
    "max_tokens=4096 and the token limit is 128000",
    "my api key is invalid",
    "the api key is in config/keys.json",
    "api_key = settings.API_KEY",
    "the key is consistency",
    "key: user_preferences_v2",
    "the key is invoices/2026/03/report-final.pdf",
    "the secret is patience",
    "sk-learn-compatible-estimators",
    "id 123e4567-e89b-12d3-a456-426614174000",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "order number 4111111111111111",
    "order 112-4433221-9988776",
    "call +44 20 7946 0958 or 415-555-0134",
    "at 1703500000000, or 2026-12-25T10:16:59.123456Z",
    "pin 13 is the LED, and pin the version to 2024",
    "my postcode is 560001",
    "my passport expires 2031-04-05",
    "the file starts with " + BEGIN,
    "ISBN 978-3-16-148410-0",
]


@pytest.mark.parametrize(("kind", "case"), [(k, c) for k, cases in SECRETS.items() for c in cases])
def test_a_secret_is_masked_and_nothing_else(kind, case):
    before, rest = case.split("«")
    secret, after = rest.split("»")
    masked = mask_secrets(before + secret + after)
    assert masked == f"{before}[redacted {kind}]{after}"
    assert find_secret(before + secret + after) == kind
    assert find_secret(masked) is None


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_left_alone(text):
    assert mask_secrets(text) == text


def test_secrets_of_many_kinds_and_languages_are_masked_and_their_look_alikes_kept():
    lines = Path(__file__).with_name("secret_cases.txt").read_text().splitlines()
    wrong = {}
    for line in (line for line in lines if line and not line.startswith("#")):
        line = re.sub(r"(?<!\\)\\n", "\n", line.replace("RANDOM", RANDOM))
        question, _, case = line.rpartition(" >> ")
        masked = Dialogue([("assistant", question)]).mask("user", re.sub("[⟦⟧]", "", case))
        if re.sub(r"\[redacted [^]]+\]", "⟦⟧", masked) != re.sub("⟦.*?⟧", "⟦⟧", case):
            wrong[line] = masked
    assert wrong == {}


def test_every_secret_in_a_message_is_masked():
    masked = mask_secrets("card 4111111111111111 exp 12/29 cvv 123, sort code 601613, acc 31926819")
    assert masked == (
        "card [redacted card number] exp 12/29 cvv [redacted card security code], "
        "sort code [redacted bank account number], acc [redacted bank account number]"
    )


FRAGMENTS = ["password", " is ", ": ", "=", '"', " ", "\n", "hunter2", "pin ", "1234", "token "]
FRAGMENTS += [
    RANDOM,
    "4111111111111111",
    "[redacted password]",
    "://a:",
    "@b",
    "İ",
    "²",
    "٣",
    BEGIN,
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_masked_text_holds_no_secret(text):
    masked = mask_secrets(text)
    assert find_secret(masked) is None
    assert mask_secrets(masked) == masked
