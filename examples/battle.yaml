# MAgent2's battle between two armies. One network controls all the soldiers of an army.
# Needs `pip install magent2`.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: battle
spec:
  game:
    name: pettingzoo:magent2.environments.battle_v4
    # The attack penalty is lowered. With the game's default of -0.1, the easiest way to beat a
    # random opponent is never to attack.
    params: {map_size: 20, max_cycles: 100, attack_penalty: -0.005}
    sides:
      - {name: red, seats: ["red_*"]}
      - {name: blue, seats: ["blue_*"]}
  players:
    - name: main
      model: {hidden: [128, 128]}
      snapshot: {everySteps: 20000}
  evaluation: {everySteps: 20000, matches: 20}
  ratings: {minMatches: 16}
  stop: {steps: 60000}
