"""What owners hear back: feedback, unanswered questions, a model's readings and hand-overs, each with its fix."""
