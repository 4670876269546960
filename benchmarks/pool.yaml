# selfplay.yaml's work, but every match is against a frozen player, and the pool does not grow.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: pool
spec:
  game:
    name: openspiel:connect_four
  players:
    - name: main
      model: {type: mlp, hidden: [256, 256]}
      ppo: {epochs: 1, batchSize: 16384, minibatchSize: 2048, precision: float32}
      opponents: {strategy: pfsp, selfPlay: 0}
      snapshot: {everySteps: 1000000000}
  actors: {matches: 2048}
  learners: {device: cpu}
