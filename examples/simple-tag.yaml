# Three predators chase one prey: unequal sides, different spaces, and a learning player for each.
# Needs `pip install mpe2`.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: simple-tag
spec:
  game:
    name: pettingzoo:mpe2.simple_tag_v4
    sides:
      - {name: predators, seats: ["adversary_*"]}
      - {name: prey, seats: ["agent_*"]}
    # The predators never earn less than the prey, so comparing the two would tell nothing.
    outcome: none
  players:
    - name: hunter
      sides: [predators]
      model: {hidden: [64, 64]}
      ppo: {batchSize: 2048, minibatchSize: 256, epochs: 4, learningRate: 1e-3, discount: 0.9, entropy: 0.01}
      opponents: {strategy: uniform}
      snapshot: {everySteps: 40000}
    - name: runner
      sides: [prey]
      model: {hidden: [64, 64]}
      # With one seat against three, it gets a third of the samples.
      ppo: {batchSize: 768, minibatchSize: 256, epochs: 4, learningRate: 1e-3, discount: 0.9, entropy: 0.01}
      opponents: {strategy: uniform}
      snapshot: {everySteps: 40000}
  evaluation: {everySteps: 80000, matches: 100}
  ratings: {minMatches: 50}
  stop: {steps: 200000}
