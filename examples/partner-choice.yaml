# CMA-ES on a game with rare rewards: in training, only one partner in five can cooperate (p = 0.2).
# The player is evaluated with p = 1, where the best fixed policy has a mean return of 48.70.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: partner-choice
spec:
  game:
    name: partner-choice
    params: {p: 0.2}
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
