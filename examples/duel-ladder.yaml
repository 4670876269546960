# The player trains against one opponent until it beats it: first `noop`, then `back`, and then its
# own newest snapshot each time.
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
  # Training ends when the pool holds the three scripted players and five snapshots.
  stop: {poolSize: 8}
