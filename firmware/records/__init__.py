"""What is kept of play: the roll log, and the history, fairness reports and backups made from it."""
