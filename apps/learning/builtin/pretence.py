"""Words that open or close a game or a supposition, in which "I" is not the user."""

from .lexicon import either, pattern
from .meaning import Meaning

_AT_START = r"(?:^|[,;:.(] ?| - |\b(?:ok|okay|so|now|and|just|please|but|you) )"
_I_AM, _YOU_ARE = r"i(?:'?m| am)", r"you(?:'?re| are)"
_FICTION = either(
    "story novel scene script screenplay sketch skit game campaign poem monologue song"
)
_PRAISE = either("star legend lifesaver life_saver genius gem best hero")
_SERVICE = either("""
    helpful expert experienced professional senior assistant ai bot tutor teacher coach mentor
    adviser advisor consultant editor proofreader reviewer translator""")
_CASTING = pattern(rf"""
    (?:^(?:ok,? |okay,? |now,? )?{_YOU_ARE} (?:now )?
    |\b(?:act|acting|behave) as |{_AT_START}be (?=my ))
    (?!(?:an?|the|my) (?:\w+ )?(?:{_PRAISE}|guest)\b)((?:an?|the|my)(?: [\w'-]+){{1,5}})""")

_PLAY = pattern(rf"""
    \b(?:(?<!and )role[- ]?play(?!ing game)|rp\b|larp|text adventure|dungeon master|two truths and
    |improv (?:game|scene|time)|(?:dnd|d&d|rpg|story|game|quest|adventure) time|act(?:ing)? out
    |(?<!out of )in[- ]character|my character\b|(?:you|{_YOU_ARE}) (?:the )?(?:dm|gm)\b
    |play(?:ing)? pretend|make[- ]believe|(?:can|shall) we (?:play a game|pretend)
    |let'?s (?:play|pretend|act|do (?:an? )?(?:improv|scene|mock|debate|skit))
    |(?:start|run|begin|continue) (?:an?|the|our) (?:\S+ ){{0,2}}(?:adventure|quest|scene|one-?shot)
    |(?:i|you)(?:'?ll| will)? play (?:the (?:role|part)|as\b)
    |(?:you(?:'?ll| will)?|i(?:'?ll| will)) (?:play|be) (?:an?|the|my)\s
    |{_I_AM} (?:playing|pretending to be) (?:an?|the|as)\s
    |{_YOU_ARE} (?:an?|the|my) [^.!?]{{1,50}}(?:and|,) {_I_AM} (?:an?|the|your)\s
    |my (?:part|role|persona) (?:is|will be) (?:an? )?(?:made|fict|fake|pretend)
    |(?:made[- ]up|fictional|imaginary|fake) (?:\w+ )?(?:person\w*|character|customer|profile|bio)
    |(?:speak|talk|answer|reply) as (?:if|though)|(?:interview|interrogate|question) me as
    |(?:mock|(?:practi[sc]e|rehearse|simulate) (?:an?|the|my)) (?:\w+ ){{0,2}}
    (?:call|interview|negotiation|conversation|dialogue))
    |{_AT_START}(?:pretend|act (?:as if|like)|play along|play a game)\b
    (?! i (?:never|didn'?t|did not|hadn'?t) (?:sa[iy]|told|tell|mention))
    |(?:invented|made[- ]up|fake|fictional) (?:details|names?|answers)
    |^\*\w[^*]{{3,80}}\*""")
# How an assistant talks once a game is on.
NARRATION = pattern(r"\b(?:your character|in character|roll (?:for|a d\d)|adventurer)\b")
SUPPOSITION = pattern(rf"""
    ^(?!.*\b(?:always|never|from now on|default|unless i)\b)(?P<before>.*?)(?:{_AT_START}
    (?:(?<!i )(?:suppos(?:e|ing)|imagine|assum(?:e|ing))\b(?! (?:that )?you\b)|what if|picture this
    |(?:let'?s|let us) (?:just )?(?:say|suppose|imagine|assume)|say,? (?:that )?(?:i|i'?m|my|we)\b
    |take it (?:that|as given)|(?:just )?(?:as an|for) (?:example|illustration),? (?:say|take|if
    |let)
    |scenario:|for the sake of|for argument|just for fun|take (?:a \w+|someone) like me|quiz me)
    |\b(?:hypothetical\w*|thought experiment|in theory|(?:best|worst) case|\w+ years from now
    |in (?:another|my next|a past|a different) (?:life|world|universe|timeline)
    |in an? (?:alternate|parallel|perfect|ideal|imaginary) \w+|in my (?:dreams?|head|fantasy)
    |(?:dream|fantasy) (?:life|scenario)|i dream(?:t|ed)|(?:in|for) (?:my|the|this|a) {_FICTION}[,:]
    |as (?:if|though) (?:i|we)|(?:me|it|this|explain) like (?:{_I_AM}|i was|i were)\b
    |treat me (?:as|like)|from the (?:perspective|point of view|pov)|in the voice of
    |(?:write|draft) (?:\w+ ){{0,3}}(?:first[- ]person|monologue)|(?:word|maths?|homework) problem
    |is (?:this|that) (?:\w+ )?(?:grammatical|correct english|sentence)|riddle:
    |(?:example|sample) sentences?))""")
# Takes back what came before it in the message.
DISOWNED = pattern(r"""
    \b(?:(?:all|purely|totally|just|is|it'?s|that'?s) (?:made[- ]up|fictional|hypothetical)
    |just kidding|only joking|jk|none of (?:this|that) is (?:true|real)|not really true)\b|/s$""")
IN_EARNEST = pattern(r"""
    \b(?:out of character|ooc|break(?:ing)? character|(?:in|back to) (?:real life|reality)|irl
    |for real|real question|the real me|seriously though|(?:jok\w+|games?) aside
    |(?:end|stop|done with|enough|quit|drop) (?:of )?(?:the |this )?
    (?:role[- ]?play\w*|game|scene|act|pretending)|(?:game|role[- ]?play|scene)(?: is|'?s)? over
    |back to (?:work|normal|business))\b""")


def opens_a_game(sentence: str, meaning: Meaning) -> bool:
    """Casting the assistant as a pirate does. Casting it as a tutor only says how to help."""
    if _PLAY.search(sentence):
        return True
    if not (part := _CASTING.search(sentence)):
        return False
    is_rehearsal = pattern(r"\b(?:practi[sc]e|rehearse)\b").search(sentence)
    serves = pattern(rf"\b{_SERVICE}\b").search(part[1]) or meaning.is_adviser(part[1])
    return bool(is_rehearsal) or not serves
