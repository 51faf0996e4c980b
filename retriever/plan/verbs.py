"""Enough English to tell a relation that is named by a verb from one that is named by a noun."""

from __future__ import annotations

# Verbs that more often name a person or a thing (coach, host, award, place) are left out on purpose.
_REGULAR = """
abandon accept accuse achieve acknowledge acquire act adapt add address adjust advise affect agree allow
annex announce apologise apologize appeal appear apply appoint approve arrest ask assign assist attack
attempt attend belong blame block borrow boycott call cancel capture carry cause celebrate challenge change
charge cite claim close collaborate compete complain complete compose condemn conduct confirm connect
consider consult contact contain contribute convert cooperate cover create criticise criticize decline
defeat defend defy deliver demand demonstrate deny depend deploy describe design destroy detain develop die
direct discover discuss dismiss divorce donate earn ease edit employ enable encourage endorse engage enter
establish exceed exchange explain export express finish fire follow fund govern graduate grant greet help
hire implement import impose improve include increase influence inherit install interact introduce invade
invent invest investigate invite involve join kill launch lift like live lobby love maintain manage marry
mediate mention merge move negotiate nominate obstruct obtain occupy offer open operate oppose owe own
participate pass perform play praise precede prefer prevent produce promise promote propose protect protest
provide publish purchase raise rally reach receive recommend reduce refuse reject release remove replace
reply report represent request require rescue reside resign respond retire retreat return review seize serve
share sign start study succeed sue supervise supply support surrender suspend threaten touch train travel
treat use violate visit vote want warn watch welcome work yield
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


def _regular_past(verb: str) -> str:
    if verb.endswith("y") and verb[-2:-1] not in "aeiou":
        return f"{verb[:-1]}ied"
    return f"{verb.removesuffix('e')}ed"


PAST = {verb: _regular_past(verb) for verb in _REGULAR.split()}
PAST |= dict(pair.split(":") for pair in _IRREGULAR.split())
BASE = {past: verb for verb, past in PAST.items()}


def past_of(verb: str) -> str:
    return PAST.get(verb) or _regular_past(verb)


def base_of_present(word: str) -> str | None:
    """`plays` gives `play` and `studies` gives `study`, if the verb is a known one."""
    stems = (word[:-1], word[:-2], f"{word[:-3]}y") if word.endswith("s") else ()
    return next((stem for stem in stems if stem in PAST), None)
