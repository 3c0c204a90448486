"""The default learner, its baselines, and the one path that scores and calibrates a model."""
