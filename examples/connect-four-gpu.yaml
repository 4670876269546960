# Connect Four on a cluster with a GPU. Build the images with `make images TORCH=cuda`.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: connect-four-gpu
spec:
  game:
    name: connect-four
  players:
    - name: main
      model: {hidden: [512, 512]}
      ppo: {precision: bfloat16}
      snapshot: {everySteps: 5000000}
  evaluation: {everySteps: 5000000}
  stop: {steps: 200000000}
  learners:
    gpus: 1
    resources:
      requests: {cpu: 2, memory: 6Gi}
  actors:
    replicas: 8
    resources:
      requests: {cpu: 1}
