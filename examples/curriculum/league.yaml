# Random play never reaches a goal that is 40 steps away, so PPO alone learns nothing here.
# The curriculum starts with a goal nearby. docs/curricula.md explains it.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: curriculum
spec:
  game:
    name: python:navigation:Navigation
    params: {distance: 40}
  curriculum:
    stages:
      - {name: near, params: {distance: 2}, until: {meanReturn: 0.8}}
      - {name: middle, params: {distance: 10}, until: {meanReturn: 0.8}}
      - {name: far}
  # On a cluster: kubectl create configmap curriculum --from-file examples/curriculum/navigation.py
  code: {configMap: curriculum}
  stop: {steps: 1000000}
