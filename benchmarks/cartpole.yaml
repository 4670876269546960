# A game that costs almost nothing to simulate, with the network that is usual for it.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: cartpole
spec:
  game:
    name: gymnasium:CartPole-v1
  players:
    - name: main
      model: {type: mlp, hidden: [64, 64]}
      ppo: {epochs: 1, batchSize: 16384, minibatchSize: 2048}
  learners: {device: cpu}
