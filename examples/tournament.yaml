# Rates the snapshots of the league in connect-four.yaml against tree search, while it trains.
# For a local run, add: --set spec.entrants.league.store=runs/connect-four
apiVersion: kubeleague.dev/v1alpha1
kind: Tournament
metadata:
  name: connect-four
spec:
  entrants:
    - {name: league, store: league/connect-four, watch: true}
    - {name: random, scripted: random}
    - {name: "mcts:10", scripted: "mcts:10"}
    - {name: "mcts:100", scripted: "mcts:100"}
  matchesPerPlayer: 200
  store:
    volume: {size: 1Gi}
