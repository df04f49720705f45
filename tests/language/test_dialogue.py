import pytest

from apps.language.secrets import Dialogue

SEED = "manzana river piedra nube tigre arce marea piano robot dulce mesa cebra"


def answered(question, answer):
    return Dialogue([("assistant", question)]).mask("user", answer)


@pytest.mark.parametrize(
    ("question", "answer", "secret"),
    [
        ("What is your password?", "hunter2!x", "hunter2"),
        ("Please enter your current password to continue.", "sure, it's sunshine", "sunshine"),
        ("Choose a new passphrase:", "correct horse battery staple", "horse"),
        ("Can I have your username and password?", "ada@example.com / sunshine", "sunshine"),
        ("I need:\n1. Your email\n2. Your password", "ada@example.com\nTr0ub4dor3", "Tr0ub"),
        ("Did you change your password?", "yes, to Winter2031!", "Winter"),
        ("And the wifi password?", "BlueHouse", "BlueHouse"),
        ("Wie lautet Ihr Passwort?", "sonnenschein", "sonnenschein"),
        ("What's your PIN?", "4821", "4821"),
        ("Please type the code we just sent you.", "it says 481 516", "516"),
        ("What is the CVV on the back?", "737 I think", "737"),
        ("Could you confirm your social security number?", "078051120", "078051120"),
        ("What's your passport number?", "X1234567", "1234567"),
        ("Please give me your sort code and account number.", "20-00-00 55779911", "55779911"),
        ("Paste your API key here.", "here you go: 9f8e7d6c5b4a39281706", "9f8e7d"),
        ("What is your recovery phrase?", SEED, "river"),
    ],
)
def test_a_secret_is_known_by_the_question(question, answer, secret):
    masked = answered(question, answer)
    assert secret not in masked
    assert "[redacted " in masked
    assert answered("How can I help?", answer) == answer


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is your password?", "I forgot it"),
        ("What is your password?", "nope"),
        ("What is your password?", "why do you need that?"),
        ("Did you reset your password?", "yesterday"),
        ("Which password manager do you use?", "Dashlane"),
        ("What happens when you enter your password?", "Error 4012"),
        ("Never share your PIN. What is your order number?", "482193"),
        ("What is your PIN?", "I have tried 3 times"),
        ("What is the key difference?", "about 20 percent"),
        ("When is the passport appointment?", "12 03 2031"),
    ],
)
def test_other_answers_stay(question, answer):
    assert answered(question, answer) == answer


def test_the_reply_and_tool_output_do_not_give_a_secret_back():
    dialogue = Dialogue()
    dialogue.mask("user", "my password is sunshine")
    assert "sunshine" not in dialogue.mask("tool", "login(ada, sunshine) ok")
    assert "sunshine" not in dialogue.mask("assistant", "Note that sunshine is easy to guess.")
    dialogue.mask("user", "How is the weather?")
    assert dialogue.mask("assistant", "All sunshine.") == "All sunshine."
