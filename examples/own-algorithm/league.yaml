# Trains tic-tac-toe with the algorithm in actor_critic.py. docs/own-algorithm.md explains it.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: own-algorithm
spec:
  game: {name: "openspiel:tic_tac_toe"}
  players:
    - name: main
      model: {hidden: [128, 128]}
      algorithm:
        name: python:actor_critic:ActorCritic
        params: {learning_rate: 0.001}
  # On a cluster: kubectl create configmap own-algorithm \
  #   --from-file examples/own-algorithm/actor_critic.py
  code: {configMap: own-algorithm}
  stop: {steps: 300000}
