# Three algorithms in one pool. Each player meets the snapshots of all three, and all are rated together.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: mixed-league
spec:
  game:
    name: openspiel:tic_tac_toe
  players:
    - name: ppo
      snapshot: {everySteps: 20000}
    - name: dqn
      dqn: {}
      snapshot: {everySteps: 20000}
    - name: cmaes
      cmaes: {}
      model: {hidden: []}
      snapshot: {everySteps: 20000}
  learners: {replicas: 1}
  stop: {steps: 200000}
