"""What the servers under test hold, and questions about it."""

from tests.agent.model_server import calling

KEY = "a-secret-key"
ORIGIN = "https://chat.example"

HOSTILE = ["<img src=x onerror=alert(1)>", "[x](javascript:alert(1))", "=1+1"]
GUILD = [
    ("Ada Voss", "leads", "Harbour Guild", "2001-03-01", "2009-06-30"),
    ("Ben Oake", "leads", "Harbour Guild", "2009-06-30", ""),
    ("김민준", "visited", "Norhaven", "2008-01-15"),
    ("Sam Reed (painter)", "works for", "Kiln Works", "2001", ""),
    ("Sam Reed (pilot)", "works for", "Rope Walk", "2003", ""),
    *((name, "visited", "Eastmere", "2010") for name in HOSTILE),
]
CROWD = [(f"旅人 {number}", "visited", "Norhaven", "2010") for number in range(5000)]

LEADER = "Who led the Harbour Guild in 2005?"
FOLLOW_UP = "And in 2015?"
NAMESAKE = "Who does Sam Reed work for?"
VISITORS = "Who visited Norhaven?"
FOR_THE_MODEL = "Harbour Guild: who is the zorbling quuxmaster of Blorptown never?"
READINGS = [f'(subjects (during (facts _ "leads" "Harbour Guild") "{year}"))' for year in (2005, 2015)]
OFFERING = calling("offer_choices", readings=[{"query": plan, "ignores": "zorbling"} for plan in READINGS])


def said(*texts):
    """Messages from a user, with a reply between each two."""
    messages = []
    for text in texts:
        messages += [{"role": "user", "content": text}, {"role": "assistant", "content": "Ben Oake."}]
    return messages[:-1]
