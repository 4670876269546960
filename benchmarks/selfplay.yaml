# The work that the peers' scripts do too. Saves, snapshots, ratings and evaluation stay on.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: selfplay
spec:
  game:
    name: openspiel:connect_four
  players:
    - name: main
      model: {type: mlp, hidden: [256, 256]}
      ppo: {epochs: 1, batchSize: 16384, minibatchSize: 2048, precision: float32}
      opponents: {strategy: self}
  actors: {matches: 2048}
  learners: {device: cpu}
