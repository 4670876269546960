# One GPU learns from 32 actors on spot machines, into a bucket. See docs/operations.md.
# The labels and the taint are Karpenter's and your own: change them to those of your cluster.
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: cloud
spec:
  game: {name: connect-four}
  players:
    - name: main
      model: {hidden: [512, 512]}
      snapshot: {everySteps: 20000000}
  evaluation: {everySteps: 20000000, opponents: [random, "mcts:100"]}
  stop: {steps: 5000000000}
  store: {url: "s3://your-bucket/leagues/cloud", secretName: bucket}
  coordinator:
    # Its loss restarts every pod, so it stays off spot machines, and its node is not scaled away.
    resources: {requests: {cpu: 1, memory: 2Gi}}
    podTemplate:
      metadata: {annotations: {karpenter.sh/do-not-disrupt: "true"}}
      spec: {nodeSelector: {karpenter.sh/capacity-type: on-demand}}
  learners:
    gpus: 1
    resources: {requests: {cpu: 3, memory: 8Gi}}
    podTemplate:
      spec: {nodeSelector: {karpenter.sh/capacity-type: on-demand}}
  actors:
    replicas: 32
    resources: {requests: {cpu: 1}}
    podTemplate:
      spec:
        nodeSelector: {karpenter.sh/capacity-type: spot}
        tolerations: [{key: spot, operator: Exists, effect: NoSchedule}]
