# The built-in fighting game. Damage earns a shaping reward, but only a knock-out counts as a win.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: duel
spec:
  game:
    name: duel
    params: {shaping: 0.1}
    outcome: info:won
    statistics:
      - {name: damage, histogram: {low: 0, high: 5, bins: 5}}
      - {name: blocks}
      - {name: double_ko, reduce: max}
  players:
    - name: main
      model: {hidden: [128, 128]}
      snapshot: {everySteps: 1000000}
    - {name: random, scripted: random, anchor: true}
    - {name: aggressor, scripted: aggressor}
  evaluation: {everySteps: 1000000, matches: 400, opponents: [aggressor]}
  stop: {steps: 3000000}
