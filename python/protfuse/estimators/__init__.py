"""Training, behind scikit-learn's interface."""
