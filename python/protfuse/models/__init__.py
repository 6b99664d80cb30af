"""Trained models as plain arrays. Nothing here imports scikit-learn, so prediction starts fast."""
