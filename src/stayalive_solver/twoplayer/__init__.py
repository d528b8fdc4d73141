"""The exact methods for two players. Private."""
