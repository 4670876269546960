"""Deep Q-learning, with double Q-learning, a duelling head and prioritised n-step replay."""
