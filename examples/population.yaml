# Population-based training. The five learning rates range from far too low to far too high.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: population
spec:
  game:
    name: connect-four
  players:
    - {name: a, model: {hidden: [64]}, ppo: {learningRate: 1e-6}}
    - {name: b, model: {hidden: [64]}, ppo: {learningRate: 1e-5}}
    - {name: c, model: {hidden: [64]}, ppo: {learningRate: 3e-3}}
    - {name: d, model: {hidden: [64]}, ppo: {learningRate: 3e-5}}
    - {name: e, model: {hidden: [64]}, ppo: {learningRate: 0.1}}
  population:
    settings: [{name: learningRate}, {name: entropy, low: 0.01, high: 0.3}]
  evaluation: {everySteps: 50000, matches: 400}
  stop: {steps: 1500000}
  learners: {replicas: 1}
