# Self-play on a game in pure Python, with a small network.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: pettingzoo
spec:
  game:
    name: pettingzoo:classic/connect_four_v3
  players:
    - name: main
      model: {type: mlp, hidden: [64, 64]}
      ppo: {epochs: 1, batchSize: 16384, minibatchSize: 1024}
      opponents: {strategy: self}
  learners: {device: cpu}
