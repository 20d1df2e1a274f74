"""The small model proposes a plan, and code audits it against the question's own words."""
