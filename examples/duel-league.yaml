# AlphaStar's three roles. A player's `role` sets its opponents, when it gets a snapshot, and
# whether it is reset afterwards.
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
  # On a cluster, all three players train in one learner pod, so they could share one GPU.
  learners: {replicas: 1}
