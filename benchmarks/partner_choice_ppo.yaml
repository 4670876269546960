# PPO on the work of examples/partner-choice-sweep.yaml, with the same networks.
apiVersion: kubeleague.dev/v1alpha1
kind: Sweep
metadata:
  name: rarity-ppo
spec:
  template:
    game: {name: partner-choice}
    players:
      - name: main
        networks:
          - {name: investor, seats: [investor], model: {hidden: []}}
          - {name: chooser, seats: [chooser], model: {hidden: [3]}}
        ppo:
          discount: 1
          gaeLambda: 0.8
          learningRate: 1e-2
          entropy: 0
          epochs: 1
          batchSize: 8192
          minibatchSize: 1024
        snapshot: {everySteps: 5000000}
    evaluation: {everySteps: 5000000, matches: 1000, greedy: true, params: {p: 1}}
    stop: {matches: 200000}
  parameters:
    - {path: game.params.p, values: [1, 0.1]}
  repeats: 3
