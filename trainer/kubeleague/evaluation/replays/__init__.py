"""Single matches: recorded, played back, shown, or played by a person."""
