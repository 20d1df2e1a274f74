"""What is done with a plan: it is checked, described, lowered to queries and evaluated. Pure."""
