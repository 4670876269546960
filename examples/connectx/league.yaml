# Trains a player for Kaggle's ConnectX, whose default board is that of Connect Four.
#
#   kubeleague run examples/connectx/league.yaml
#   kubeleague export runs/connectx best --format numpy -o player.py
#   cat player.py examples/connectx/agent.py > submission.py
#   python examples/connectx/check.py submission.py    # needs `pip install kaggle-environments`
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: connectx
spec:
  game:
    name: connect-four
  players:
    - name: main
      # The submission plays without search, so the network must be good by itself.
      alphazero: {}
  evaluation: {matches: 0}
  ratings: {minMatches: 20}
  stop: {steps: 400000}
