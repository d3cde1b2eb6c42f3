from datetime import date

from agent.answer import Question

RIGHT = "Returns take 60 days [doc_returns]."
QUESTION = Question(text="How long do returns take?", today=date(2026, 3, 2))
