# Connect Four against a growing pool of its own snapshots. `make demo` runs this file.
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
  # Where it runs on a cluster. A local run uses this machine's cores and GPU instead.
  actors: {replicas: 2}
  store:
    volume: {size: 1Gi}
