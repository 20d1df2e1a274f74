"""From text to every token that its words could be. The finders propose, and only the grammar chooses."""
