"""The rules of a league: who plays whom, and what the results mean. No torch and no I/O."""
