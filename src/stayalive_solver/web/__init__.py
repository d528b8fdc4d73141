"""The analysis board: a page, and the private routes that it asks. Needs the extra `web`."""
