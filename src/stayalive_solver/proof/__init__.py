"""Proofs for two players: the sliding search, the placement search, the store, its check, and sharing."""
