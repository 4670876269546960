# Two sellers learn to set prices, and both train on the same matches. The buyers are scripted.
# The sellers start at a price of 4, and the equilibrium price is cost + travel = 2.
# To see the prices that they have learnt, run this command in this folder:
#   kubeleague versus runs/market west east --greedy --allow-code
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
