"""Alpha-beta, MCTS and proof search, on the bitboards. Private."""
