# A continuous action. It reaches the game within the game's own bounds.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: pendulum
spec:
  game:
    name: gymnasium:Pendulum-v1
  players:
    - name: main
      model: {hidden: [64, 64]}
      ppo: {batchSize: 2048, minibatchSize: 256, epochs: 4, learningRate: 1e-3, discount: 0.95, gaeLambda: 0.9, entropy: 0}
      snapshot: {everySteps: 100000}
  evaluation: {everySteps: 50000, matches: 100, greedy: true}
  ratings: {minMatches: 20}
  stop: {meanReturn: -200, steps: 1000000}
  actors: {matches: 32}
