"""Scoring models honestly: held-out predictions, intervals, and overlap with training."""
