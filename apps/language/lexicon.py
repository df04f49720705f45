"""Word lists for keyword search, folded as `terms.fold` folds text."""

ENGLISH_STOP_WORDS = frozenset(
    """
    a about above after again against all also am an and any are as at be because been before being
    below between both but by can can't cannot could did do does doing done dont down during each
    few for from further had has have having he her here hers herself him himself his how i if im in
    into is it its itself ive just me might more most must my myself no nor not of off on once only
    or other our ours ourselves out over own same shall she should so some such than that the their
    theirs them themselves then there these they this those through to too under until up us very
    was we were what when where which while who whom whose why will with won't would you your yours
    yourself yourselves
    """.split()
)

# German, French, Spanish, Portuguese, Italian, Dutch and Russian. Those that are also English
# words or common names ("die", "war", "son", "con") are left to BM25's own weighting.
FOREIGN_STOP_WORDS = frozenset(
    """
    aber als auch auf aus bei das dass dem der des ein eine einem einen einer eines fur habe
    haben ich ist mein meine nach nicht oder sich sie sind und vom von wann warum welche welchem
    welchen welcher welches wer werden wie wir wird wurde wurden zu zum zur
    aux avec cette dans du elle est et il je les mais nous pas que quel quelle qui sont sur une vous
    como cual cuando cuantos donde el en es esta fue las los para pero por quien una
    em foi nao qual quando uma che della di gli sono een het niet voor zijn
    в во и из к как какие какои когда кто на не о от по с у что это я был была были было для
    """.split()
)

STOP_WORDS = ENGLISH_STOP_WORDS | FOREIGN_STOP_WORDS

# Irregular English forms, which a suffix stemmer cannot join to their base.
_IRREGULAR = """
    become became; begin began begun; break broke broken; bring brought; build built; buy bought;
    catch caught; child children; choose chose chosen; come came; draw drew drawn; drink drank;
    drive drove driven; eat ate eaten; fall fell fallen; feed fed; feel felt; fight fought;
    find found; fly flew flown; foot feet; forget forgot forgotten; freeze froze frozen;
    get got gotten; give gave given; go went gone goes; grow grew grown; hang hung; hear heard;
    hide hid hidden; hold held; keep kept; know knew known; lead led; learn learnt; lend lent;
    lose lost; make made; man men; mean meant; meet met; mouse mice; pay paid; ride rode ridden;
    run ran; say said; see saw seen; seek sought; sell sold; send sent; show shown; sing sang sung;
    sit sat; sleep slept; speak spoke spoken; spend spent; stand stood; steal stole stolen;
    swim swam; take took taken; teach taught; tell told; think thought; throw threw thrown;
    tooth teeth; understand understood; wake woke; wear wore worn; wife wives; win won;
    woman women; write wrote written
"""
BASE_FORMS = {
    form: base for base, *forms in map(str.split, _IRREGULAR.split(";")) for form in forms
}

# Words that help to rank but, shared by a query and a memory, do not show that the two are related.
VAGUE_WORDS = frozenset(
    """
    anything ask bad best day explain find get give go good great hello help hey hi know let like
    look lot love make many much need new now ok okay one please prefer really recommend say see
    something suggest take tell thank thing think time today try use user want way well yes
    """.split()
)

# A message of these words alone is not worth serving. "Yes" and "no" can be answers.
PLEASANTRIES = frozenset(
    """
    a ah alright awesome bye cheers cool good got great ha haha hello hey hi hm hmm it k kk lol lot
    much nice np oh ok okay perfect so sounds thank thanks there thx ty u very wow you
    """.split()
)
