# A league on default settings.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: league
spec:
  game:
    name: connect-four
