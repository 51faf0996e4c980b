"""A planner that follows a script, and a small graph for it."""

from agent.evaluation.evaluating import EvaluatingAgent
from agent.resources import Resources
from agent.routes.planner.route import PlannerRoute
from agent.settings import Settings
from agent.understanding.decision import Choice, Decision
from retriever.plan.parser import parse

FACTS = """subject,relation,object,start,end
Ada Voss,leads,Harbour Guild,2001-03-01,2009-06-30
Ben Oake,leads,Harbour Guild,2009-06-30,
Ada Voss,visited,Norhaven,2005-04-02,2005-04-02
Ben Oake,visited,Norhaven,2006-07-11,2006-07-11
Ben Oake,visited,Norhaven,2006-09-01,2006-09-01
김민준,visited,Norhaven,2008-01-15,2008-01-15
Sam_Reed_(painter),lives in,Norhaven,,
Sam_Reed_(pilot),lives in,Eastmere,,
=1+1,sells,[bold]nets[/bold],2010,2010
"""

LEADER_NOW = "Who leads the guild?"
VISITORS = "Who visited Norhaven?"
EMPTY = "Who visited Norhaven in 2007?"
HOME = "Where does Sam Reed live?"
FOLLOW_UP = "And where is his home?"
PAINTER, PILOT = "Sam_Reed_(painter)", "Sam_Reed_(pilot)"

PLANS = {
    LEADER_NOW: '(subjects (during (facts _ "leads" "Harbour Guild") (now)))',
    VISITORS: '(subjects (facts _ "visited" "Norhaven"))',
    EMPTY: '(subjects (during (facts _ "visited" "Norhaven") "2007"))',
}
CHOICES = (Choice(PAINTER, "Sam Reed", "lives in Norhaven"), Choice(PILOT, "Sam Reed", "lives in Eastmere"))


class ScriptedPlanner(PlannerRoute):
    """Knows PLANS, reads a question that is a plan as that plan, and follows up on HOME."""

    confidence, is_sure = 0.9, True

    def decide(self, turn):
        question = turn.text
        if question == HOME or (question == FOLLOW_UP and turn.history[-1:] == (HOME,)):
            picked = [pick for pick in turn.picks if pick in (PAINTER, PILOT)]
            if not picked:
                return Decision("ambiguous", 0.5, choices=CHOICES)
            return Decision("planned", 0.9, parse(f'(objects (facts "{picked[0]}" "lives in" _))'))
        if question in PLANS or question.startswith(("(", '"')):
            return Decision(
                "planned", self.confidence, parse(PLANS.get(question, question)), is_sure=self.is_sure
            )
        return Decision("not_understood", 0.1, unplaced=(question.split()[-1].strip("?"),))

    def examples(self, n):
        return list(PLANS)[:n]


def scripted_agent(index, planner=ScriptedPlanner, **settings):
    resources = Resources(index, Settings.load(**{"routes": "plan"} | settings))
    return EvaluatingAgent(resources, planner(resources))
