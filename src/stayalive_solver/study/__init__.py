"""Work that takes many games or many solves: matches, reviews, censuses and checks of proofs."""
