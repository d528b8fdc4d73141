"""The engines: alpha-beta, MCTS, and the evaluation that they share. Private."""
