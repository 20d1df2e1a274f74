"""Words a "why" and an overview. Their leads are fixed, and a model may only choose what follows in an overview."""
