# A game with a continuous action. KubeLeague scales and clips the action to the game's bounds.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: pendulum
spec:
  game:
    name: gymnasium:Pendulum-v1
  players:
    - name: main
      snapshot: {everySteps: 100000}
  evaluation: {everySteps: 50000, matches: 100, greedy: true}
  ratings: {minMatches: 20}
  stop: {meanReturn: -200, steps: 1000000}
