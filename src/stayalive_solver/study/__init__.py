"""Work that takes many games or many solves: analyses, reviews, matches and censuses."""
