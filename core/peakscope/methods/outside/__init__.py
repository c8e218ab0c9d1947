"""Methods written elsewhere: a user's own, and scikit-learn's."""
