# Kuhn poker, with settings that get closer to the Nash equilibrium than the defaults do.
# Measure the result with `kubeleague exploitability STORE main`.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: kuhn-poker
spec:
  game:
    name: openspiel:kuhn_poker
  players:
    - name: main
      model: {hidden: [64, 64], normalize: false}
      ppo:
        batchSize: 2048
        minibatchSize: 1024
        discount: 1
        gaeLambda: 0.9
        learningRate: 3e-3
        learningRateSchedule: {to: 0, steps: 4400000}
        entropy: 0
        magnet: {weight: 0.5, rate: 0.01}
      opponents: {strategy: self}
  # No evaluations or rating matches during training: the share of hands won says little in poker.
  evaluation: {matches: 0}
  ratings: {share: 0}
  stop: {steps: 4400000, matches: 2000000}
