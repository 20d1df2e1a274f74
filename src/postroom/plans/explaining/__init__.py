"""Works out a table that has `explain`: where a change lies, and how several measures are doing."""
