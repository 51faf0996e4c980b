"""What a user is shown when asked "Which do you mean?"."""

from __future__ import annotations

from agent.understanding.decision import Choice
from agent.understanding.knowledge import Knowledge
from agent.understanding.picks import DATE_ORDERS
from agent.understanding.question import Question, classify
from retriever.graph import Session
from retriever.plan import nodes as n
from retriever.plan.walk import walk


def date_readings(knowledge: Knowledge, question: Question, at: int) -> list[Choice]:
    found = []
    for ref, day_first in DATE_ORDERS.items():
        read = classify(knowledge, question.text, question.as_of, day_first).times[at].times
        days = " to ".join(str(node.time) for node in walk(read) if isinstance(node, n.Date))
        found.append(Choice(ref, days, ref.replace("-", " ")))
    return found


def term_choice(knowledge: Knowledge, session: Session, term: int) -> Choice:
    graph = knowledge.graph
    roles = knowledge.entities.roles(term)
    own = n.Term(graph.terms.ref(term))
    hints = []
    for role in sorted(roles, key=lambda role: -roles[role])[:2]:
        relation = (knowledge.refs[role // 2],)
        match = n.Match(None, relation, own) if role % 2 else n.Match(own, relation, None)
        hints += [f"{fact.subject} {fact.relation} {fact.object}" for fact in session.run(match, 1).evidence]
    return Choice(graph.terms.key(term), graph.terms.name(term), "; ".join(hints))
