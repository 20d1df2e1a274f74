"""From a parse to a plan. Each phrase is an edit: of an empty plan, or in a follow-up of the last one."""
