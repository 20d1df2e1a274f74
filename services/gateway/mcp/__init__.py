"""The Model Context Protocol. Only `server` imports its SDK, which is an extra."""
