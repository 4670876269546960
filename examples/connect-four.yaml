# A Connect Four player trains against a growing pool of its own snapshots (frozen copies).
# `make demo` runs this file.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: connect-four
spec:
  game:
    name: connect-four
  players:
    - name: main
      model: {type: mlp, hidden: [256, 256]}
      snapshot: {everySteps: 500000}
    - {name: random, scripted: random, anchor: true}
  evaluation: {everySteps: 500000, matches: 400, opponents: [random]}
  stop: {steps: 7000000}
  # The rest applies only on a cluster. A local run uses your machine's cores, GPU and disk.
  actors: {replicas: 2}
  store:
    volume: {size: 1Gi}
