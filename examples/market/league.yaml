# Two learning sellers train on the same matches, among scripted buyers.
# They start at a price of 4, and the equilibrium is cost + travel = 2. To see where they end, in
# this folder: kubeleague versus runs/market west east --greedy --allow-code
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: market
spec:
  game:
    name: python:market:Market
    params: {cost: 1, travel: 1}
    scriptedSeats: [{seats: ["buyer_*"], scripted: "python:market:Thrifty"}]
    outcome: none
    statistics: [{name: price, reduce: last}]
  players:
    - name: west
      sides: [seller_0]
      model: {hidden: []}
      ppo:
        batchSize: 1024
        minibatchSize: 256
        learningRate: 0.04
        learningRateSchedule: {to: 0, steps: 800000}
        epochs: 1
      opponents: {strategy: live}
    - name: east
      sides: [seller_1]
      model: {hidden: []}
      ppo:
        batchSize: 1024
        minibatchSize: 256
        learningRate: 0.04
        learningRateSchedule: {to: 0, steps: 800000}
        epochs: 1
      opponents: {strategy: live}
  evaluation: {everySteps: 200000, greedy: true}
  stop: {steps: 800000}
  actors: {matches: 256}
  # On a cluster: kubectl create configmap market --from-file examples/market/market.py
  code: {configMap: market}
