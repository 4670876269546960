# One GPU learner trains on the matches of 32 actors, which run on spot machines. The league is
# saved in a bucket. See docs/operations.md.
# The node labels are Karpenter's, and the `spot` taint is an example. Change both for your cluster.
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
    # Losing the coordinator restarts every pod. So it runs on an on-demand node, and the annotation
    # keeps the autoscaler from removing that node.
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
