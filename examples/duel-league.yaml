# AlphaStar's three roles. `role` alone settles each player's opponents, snapshots and resets.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: duel-league
spec:
  game:
    name: duel
    params: {shaping: 0.1}
    outcome: info:won
  players:
    - {name: main, role: main, model: {hidden: [128, 128]}}
    - {name: hunter, role: mainExploiter, model: {hidden: [128, 128]}}
    - {name: scout, role: leagueExploiter, model: {hidden: [128, 128]}}
  pool: {maxSize: 100}
  evaluation: {everySteps: 1000000, opponents: [random, aggressor]}
  stop: {steps: 10000000}
  # On a cluster, all three learn in one pod, and could share its GPU.
  learners: {replicas: 1}
