"""One module for each kind of figure in a plan. Each turns its expression and a frame into a Series."""
