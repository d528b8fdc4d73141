"""The game for OpenSpiel and for PettingZoo. Each module needs the extra of its name."""
