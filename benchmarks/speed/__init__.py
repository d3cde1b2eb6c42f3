"""How fast Footnote answers, beside the plain agent."""
