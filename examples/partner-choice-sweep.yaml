# Tests whether CMA-ES learns less well when rewards are rarer. Each trial trains with its own `p`,
# the share of partners that can cooperate. All trials are evaluated with p = 1.
apiVersion: kubeleague.dev/v1alpha1
kind: Sweep
metadata:
  name: rarity
spec:
  template:
    game:
      name: partner-choice
      statistics:
        - {name: investment, reduce: last, histogram: {low: 0, high: 15, bins: 15}}
        - {name: accepted_offer, reduce: last, histogram: {low: 0, high: 15, bins: 15}}
    players:
      - name: main
        networks:
          - {name: investor, seats: [investor], model: {hidden: []}}
          - {name: chooser, seats: [chooser], model: {hidden: [3]}}
        cmaes: {sigma: 1, populationSize: 1000, matches: 2}
        snapshot: {everySteps: 5000000}
    evaluation: {everySteps: 5000000, matches: 1000, params: {p: 1}}
    stop: {matches: 200000}
  parameters:
    - {path: game.params.p, values: [1, 0.5, 0.2, 0.1]}
  repeats: 5
