"""Lets a person play in the terminal."""

from kubeleague.reports.play.human_match import HumanMatch


def play_in_terminal(match: HumanMatch) -> None:
    """Returns when the match is over, or the person has left it."""
    while True:
        seen = len(match.moves)
        match.let_others_move()
        for move in match.moves[seen:]:
            print(f"{move.seat} plays {move.name}.")
        if isinstance(picture := match.picture(), str):
            print(f"\n{picture}")
        if match.is_over or (action := _ask(match)) is None:
            return
        match.play(action)


def _ask(match: HumanMatch) -> int | None:
    names = match.legal_actions()
    print("  ".join(str(n) if name == str(n) else f"{n}: {name}" for n, name in names.items()))
    # If an action's name looks like another action's number, the number wins.
    choices = {name.lower(): n for n, name in names.items()} | {str(n): n for n in names}
    while True:
        try:
            typed = input(f"Your move as {match.seat_to_move}: ").strip().lower()
        except EOFError:
            return None
        if typed in choices or typed in ("q", "quit"):
            return choices.get(typed)
        print(f"{typed!r} is not a legal move. Type one of those above, or q to leave.")
