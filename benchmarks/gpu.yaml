# For one GPU and 16 cores. Saves, snapshots, ratings and evaluation are on.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: gpu
spec:
  game:
    name: connect-four
  players:
    - name: main
      model: {type: mlp, hidden: [256, 256]}
      ppo: {epochs: 1, batchSize: 131072, minibatchSize: 8192, precision: float32}
      opponents: {strategy: pfsp}
      snapshot: {everySteps: 5000000}
  evaluation: {everySteps: 5000000}
  learners: {device: cuda}
