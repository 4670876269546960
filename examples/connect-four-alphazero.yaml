# Trains for at most an hour. The player searches, and can be given more simulations at play:
# kubeleague versus runs/connect-four-alphazero main+search:200 mcts:1000
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: connect-four-alphazero
spec:
  game:
    name: connect-four
  players:
    - name: main
      alphazero: {}
  stop: {seconds: 3400}
