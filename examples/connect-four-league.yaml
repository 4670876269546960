# Trains for an hour. The player uses no search, yet beats tree search with 1,000 simulations:
# kubeleague versus runs/connect-four-league main mcts:1000 --greedy --opening-moves 2
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: connect-four-league
spec:
  game:
    name: openspiel:connect_four
    params: {egocentric_obs_tensor: true}
    # Random first moves. Without them, self-play would practise only its favourite openings.
    openingMoves: 4
  players:
    - name: main
      model:
        type: cnn
        convolutions: [{filters: 64, size: 4}]
        hidden: [128, 128]
      ppo:
        batchSize: 8192
        gaeLambda: 0.6
        learningRate: 1.5e-3
        learningRateSchedule: {to: 0, steps: 80000000}
        entropy: 0.2
        entropySchedule: {to: 0.05, steps: 80000000, shape: geometric}
      opponents: {strategy: pfsp, selfPlay: 0.85}
      snapshot: {everySteps: 4000000}
  evaluation: {everySteps: 4000000}
  stop: {steps: 80000000, seconds: 3500}
