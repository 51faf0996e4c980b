"""Enough English to tell a relation that is named by a verb from one that is named by a noun."""

from __future__ import annotations

_REGULAR = """
abandon accept accuse achieve acknowledge acquire act adapt add address adjoin adjust advise affect agree
air allow analyse analyze annex announce apologise apologize appeal appear apply appoint approve arrest ask
assassinate assault assign assist attack attempt attend belong blame block borrow boycott call cancel
capture carry cause celebrate challenge change charge cite claim close coerce collaborate commend compete
complain complete comply compose condemn conduct confirm connect consider consult contact contain contribute
convert cooperate cover create criticise criticize debut decline defeat defend defy deliver demand
demonstrate denounce deny depend deploy describe design destroy detain develop die direct discover discuss
dismiss dissent divorce dock donate earn ease edit emigrate employ enable encourage endorse engage enlist
enter establish evacuate exceed exchange exhibit explain export express finish fire follow fund govern
graduate grant greet help hire implement import impose improve include increase influence inherit inspect
install interact introduce invade invent invest investigate invite involve join kill launch lift like live
lobby love maintain manage marry mediate mention merge mobilise mobilize move negotiate nominate obstruct
obtain occupy offer open operate oppose overrule owe own participate pass perform perish play praise precede
prefer premiere preside prevent produce promise promote propose protect protest provide publish purchase
qualify raise rally reach recall receive recognise recognize recommend reduce refuse reject release remove
replace reply report represent request require rescue reside resign respond retire retreat return review
riot score seize serve settle share sign specialise specialize start stay study succeed sue supervise supply
support surrender suspend testify threaten touch train travel treat use violate visit vote want warn watch
welcome work yield
"""
_IRREGULAR = """
admit:admitted ban:banned beat:beat become:became begin:began break:broke bring:brought build:built
buy:bought catch:caught choose:chose come:came commit:committed cut:cut do:did draw:drew drink:drank
drive:drove eat:ate expel:expelled fight:fought find:found fly:flew forgive:forgave get:got give:gave
go:went grow:grew have:had hit:hit hold:held keep:kept know:knew lead:led leave:left lend:lent lose:lost
make:made meet:met occur:occurred pay:paid put:put read:read refer:referred run:ran say:said see:saw
seek:sought sell:sold send:sent sing:sang sit:sat speak:spoke spend:spent stand:stood steal:stole
stop:stopped submit:submitted take:took teach:taught tell:told transfer:transferred veto:vetoed wear:wore
win:won withdraw:withdrew write:wrote
"""

# Bare, these more often name a person or a thing. They are verbs only when inflected: `hosts`, `hosted`.
_ALSO_NOUNS = """
author border captain chair clerk coach head host mentor paint partner practice practise present rule
sponsor test tie
"""
# With any other verb, a participle before a preposition is passive: "held at", "nominated for".
_INTRANSITIVE = """
act agree air apologise apologize appeal appear apply belong call clerk collaborate come compete complain
comply connect consult contribute cooperate debut demonstrate depend die dissent dock donate emigrate enlist
enter fight finish graduate interact invest lead leave live lobby lose mediate meet merge move negotiate
occur operate participate partner perform perish play practice practise premiere preside protest qualify
rally reply report reside resign respond retire retreat return riot rule score serve settle sign sit
specialise specialize stand start stay stop study succeed surrender teach testify tie train transfer travel
vote win work
"""
_PAST_ONLY = """
ate became began broke came chose did drank drew drove flew forgave gave grew knew ran sang saw spoke stole
took went withdrew wore wrote
"""


def _regular_past(verb: str) -> str:
    if verb.endswith("y") and verb[-2:-1] not in "aeiou":
        return f"{verb[:-1]}ied"
    return f"{verb.removesuffix('e')}ed"


PAST = {verb: _regular_past(verb) for verb in _REGULAR.split()}
PAST |= dict(pair.split(":") for pair in _IRREGULAR.split())
BASE = {past: verb for verb, past in PAST.items()} | {_regular_past(v): v for v in _ALSO_NOUNS.split()}
INTRANSITIVE = frozenset(_INTRANSITIVE.split())


def past_of(verb: str) -> str:
    return PAST.get(verb) or _regular_past(verb)


def base_of_present(word: str) -> str | None:
    """`plays` gives `play` and `studies` gives `study`, if the verb is a known one."""
    stems = (word[:-1], word[:-2], f"{word[:-3]}y") if word.endswith("s") else ()
    return next((stem for stem in stems if BASE.get(past_of(stem)) == stem), None)


def is_participle(word: str) -> bool:
    if word in BASE:
        return word not in _PAST_ONLY.split() and word not in PAST
    return word.endswith("ed") and not word.endswith("eed") and len(word) > 3
