"""Three and four players: guards, the safety game, forced wins, and the engine `auto`. Private."""
