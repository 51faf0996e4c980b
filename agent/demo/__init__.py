"""An invented graph of a group of islands: its towns, mayors, firms and a yearly regatta."""

from pathlib import Path

FACTS = Path(__file__).with_name("islands.csv")

QUESTIONS = (
    "Who was the mayor of Port Averil in 2010?",
    "Who succeeded Tomas Brandvold as mayor of Port Averil?",
    "Where does Ines Calloway work now?",
    "How many times did the Skerry Rowers win the Gannet Cup?",
    "When did Northlight Ferries acquire Tern Shipping?",
    "Who won the Gannet Cup in 2020?",
)
