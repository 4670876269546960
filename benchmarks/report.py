"""How long the report of a league with 1,000 snapshots takes to make, and to open in Chromium."""

import statistics
import time
from pathlib import Path

from kubeleague.games.user_code import Trust
from kubeleague.reports.league import league_report
from kubeleague.saved.league import open_league
from tests.support.browser import SCREENS, Page, chromium
from tests.support.leagues import MANY_AT_ONCE, train

FOLDER = Path(".bench/report").resolve()
LEAGUE = (
    "spec.players.0.ppo={batchSize: 256, epochs: 1}",
    "spec.players.0.snapshot.everySteps=256",
    "spec.ratings.minMatches=16",
    "spec.stop.steps=490000",
)


def seconds_to_open(page, file, screen):
    began = time.perf_counter()
    page.open(file, screen)
    drawn = time.perf_counter() - began
    loaded = page.run("return performance.getEntriesByType('navigation')[0].loadEventEnd") / 1000
    return loaded, drawn


def main():
    train(store := FOLDER / "store", *LEAGUE, MANY_AT_ONCE)
    began, file = time.perf_counter(), FOLDER / "report.html"
    file.write_text(league_report(*open_league(store), 200, 3, Trust()).html(), encoding="utf-8")
    players, size = len(open_league(store)[1].state.pool), file.stat().st_size / 1e6
    print(f"{players} players: {size:.1f} MB, made in {time.perf_counter() - began:.1f} s")
    with chromium() as driver:
        for screen in SCREENS:
            times = [seconds_to_open(Page(driver), file, screen) for _ in range(5)]
            loaded, drawn = map(statistics.median, zip(*times, strict=True))
            first = f"the first time {times[0][1]:.1f} s"
            print(f"{screen}: loaded in {loaded:.1f} s, all charts drawn in {drawn:.1f} s, {first}")


if __name__ == "__main__":
    main()
