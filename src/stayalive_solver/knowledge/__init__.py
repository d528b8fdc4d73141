"""What looks at a set prove about its holes, and the odds of what they leave open."""
