# A single-agent game. Nobody wins, so the leaderboard shows mean returns instead of ratings.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: cartpole
spec:
  game:
    name: gymnasium:CartPole-v1
  players:
    - name: main
      snapshot: {everySteps: 50000}
  evaluation: {everySteps: 50000, matches: 50}
  ratings: {minMatches: 20}
  stop: {meanReturn: 490, steps: 1000000}
