# Three predators chase one prey. The two sides differ in size and in their spaces, and each side
# has its own learning player. Needs `pip install mpe2`.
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
    # No winner is declared: the predators never earn less than the prey, so they would never lose.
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
