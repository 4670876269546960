# One opponent at a time: noop, then back, and then ever newer snapshots, until the pool is full.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: duel-ladder
spec:
  game:
    name: duel
    params: {shaping: 0.1}
    outcome: info:won
  players:
    - name: main
      model: {hidden: [128, 128]}
      opponents:
        strategy: ladder
        ladder: {rungs: [noop, back], winRate: 0.7}
    - {name: noop, scripted: noop}
    - {name: back, scripted: back}
    - {name: random, scripted: random, anchor: true}
  evaluation: {everySteps: 100000}
  # The three scripted players and five snapshots.
  stop: {poolSize: 8}
