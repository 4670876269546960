# Leduc poker, a larger game than Kuhn poker.
# Measure the result with `kubeleague exploitability STORE main`.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: leduc-poker
spec:
  game:
    name: openspiel:leduc_poker
  players:
    - name: main
      model: {hidden: [128, 128], normalize: false}
      # The critic sees both hands, so the luck of the deal adds no noise to the advantages.
      critic: {input: all}
      ppo:
        batchSize: 16384
        minibatchSize: 2048
        discount: 1
        gaeLambda: 0.3
        learningRate: 3e-3
        learningRateSchedule: {to: 0, steps: 43000000}
        entropy: 0.2
        entropySchedule: {to: 0.05, steps: 43000000, shape: geometric}
        magnet: {weight: 0.3, rate: 0.01}
      opponents:
        # Matches against `random` teach the player to answer bets that it would never make itself.
        strategy: fixed
        fixed: [{name: main, probability: 0.9}, {name: random, probability: 0.1}]
      snapshot: {everySteps: 3000000}
  # No evaluations or rating matches during training: the share of hands won says little in poker.
  evaluation: {matches: 0}
  ratings: {share: 0}
  stop: {steps: 43000000, matches: 10000000}
