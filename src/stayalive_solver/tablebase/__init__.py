"""Tables of exact values, for two players who slide. Private."""
