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
      opponents: {strategy: uniform}
      snapshot: {everySteps: 40000}
    - name: runner
      sides: [prey]
      model: {hidden: [64, 64]}
      opponents: {strategy: uniform}
      snapshot: {everySteps: 40000}
  evaluation: {everySteps: 80000, matches: 100}
  ratings: {minMatches: 50}
  stop: {steps: 200000}
