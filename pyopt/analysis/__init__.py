"""Questions about IR that passes share. Each answers "unknown" rather than guess."""
