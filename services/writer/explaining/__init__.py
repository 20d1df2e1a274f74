"""Words a "why" and an overview. Each has one order that makes sense, so neither leaves a model anything to choose."""
