# Written by `make generate` from trainer/kubeleague/spec. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sweeps.kubeleague.dev
spec:
  group: kubeleague.dev
  scope: Namespaced
  names:
    kind: Sweep
    listKind: SweepList
    singular: sweep
    plural: sweeps
    categories:
    - kubeleague
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Phase
      type: string
      jsonPath: .status.phase
    - name: Trials
      type: integer
      jsonPath: .status.total
    - name: Succeeded
      type: integer
      jsonPath: .status.succeeded
    - name: Failed
      type: integer
      jsonPath: .status.failed
    - name: Best
      type: string
      jsonPath: .status.best.name
    - name: Score
      type: number
      jsonPath: .status.best.score
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        type: object
        description: 'A hyperparameter sweep: Leagues that differ in some fields, and a table of their
          results.'
        required:
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
            properties:
              name:
                maxLength: 31
                pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                type: string
          spec:
            description: 'A Sweep''s `spec`: which Leagues to run as its trials, and how to compare them.'
            properties:
              template:
                description: The League `spec` that every trial starts from. It must have a `stop` condition.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              parameters:
                description: The fields to vary. Without `samples`, every combination of values (a setting)
                  is tried.
                items:
                  description: A field of the template that the Sweep varies, or several fields that vary
                    together.
                  properties:
                    path:
                      maxLength: 253
                      minLength: 1
                      type: string
                      description: The field's path inside the League's `spec`, such as `players.main.ppo.learningRate`.
                    paths:
                      items:
                        maxLength: 253
                        minLength: 1
                        type: string
                      maxItems: 16
                      minItems: 2
                      type: array
                      description: Several paths, instead of `path`. Each of `values` is then a list with
                        an item per path.
                    values:
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      maxItems: 1000
                      minItems: 1
                      type: array
                      description: The values to try.
                    uniform:
                      description: 'With `samples`: a range to draw from.'
                      properties:
                        low:
                          description: The lower bound.
                          type: number
                        high:
                          description: The upper bound.
                          type: number
                      required: &id001
                      - low
                      - high
                      type: object
                      x-kubernetes-validations: &id002
                      - rule: '!(self.high <= self.low)'
                        message: must be above low
                        fieldPath: .high
                    logUniform:
                      description: Like `uniform`, on a log scale.
                      properties:
                        low:
                          description: The lower bound.
                          type: number
                        high:
                          description: The upper bound.
                          type: number
                      required: *id001
                      type: object
                      x-kubernetes-validations: *id002
                  type: object
                  x-kubernetes-validations:
                  - rule: '!(![has(self.path), has(self.paths)].exists_one(given, given))'
                    message: give one of path and paths
                maxItems: 32
                type: array
              samples:
                maximum: 1000
                minimum: 1
                type: integer
                description: The number of settings to draw at random, instead of trying every combination.
                format: int64
              seed:
                description: 'The seed for drawing `samples`. Default: `0`.'
                maximum: 9007199254740991
                minimum: 0
                type: integer
                format: int64
              repeats:
                description: 'The number of trials for each setting. Their seeds count up from the template''s
                  seed. Default: `1`.'
                maximum: 1000
                minimum: 1
                type: integer
                format: int64
              parallelism:
                maximum: 1000
                minimum: 1
                type: integer
                description: 'The most trials that run at once. Default: 2 on a cluster, and locally one
                  for each core.'
                format: int64
              objective:
                description: The metric by which the Sweep picks its best trial.
                properties:
                  metric:
                    maxLength: 253
                    pattern: ^(winRate|meanReturn|steps|statistic:.+)$
                    type: string
                    description: '`winRate`, `meanReturn` or `statistic:NAME` from the last evaluation
                      of a trial''s first learning player, or its `steps`. Default: `winRate`, or `meanReturn`
                      if nobody wins.'
                  goal:
                    description: 'Whether a higher or a lower metric is better. Default: `maximize`.'
                    enum:
                    - maximize
                    - minimize
                    type: string
                type: object
              tournament:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                description: The `spec` of a Tournament to run at the end, which may be `{}`. It ranks
                  each trial's first learning player, along with any `entrants` that it lists.
              ttlSecondsAfterFinished:
                exclusiveMaximum: true
                minimum: 0
                type: integer
                description: 'The seconds after the Sweep ends until it and its Leagues are deleted. Default:
                  never.'
                maximum: 2147483648
                format: int64
            required:
            - template
            type: object
            x-kubernetes-validations:
            - rule: '!(!has(self.samples) && (has(self.parameters) && self.parameters .exists(p, (has(p.uniform)
                || has(p.logUniform)))))'
              message: a range needs `samples`
              fieldPath: .parameters
          status:
            description: The state of a Sweep, as the operator last saw it.
            properties:
              phase:
                description: 'A one-word summary of the conditions. Default: `Pending`.'
                enum:
                - Pending
                - Running
                - Suspended
                - Succeeded
                - Failed
                type: string
              conditions:
                description: The conditions. `Ready` is always listed, and each of the others only while
                  it holds.
                items:
                  description: A standard Kubernetes condition, which describes one aspect of the resource's
                    state.
                  properties:
                    type:
                      description: '`Ready`, `Suspended`, `Complete`, `Failed`, `EditRefused` or `StoreAtRisk`.'
                      type: string
                    status:
                      description: Whether the condition holds.
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    reason:
                      description: The cause, as one CamelCase word.
                      type: string
                    message:
                      description: The cause, as a sentence for people.
                      type: string
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    observedGeneration:
                      type: integer
                      description: The resource's generation that the condition describes.
                      format: int64
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                type: integer
                description: The latest generation of the resource that the operator has seen.
                format: int64
              spec:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                description: The last accepted spec, from which the operator reconciles.
              code:
                description: The copy of `code.configMap` that the trials run.
                properties:
                  source:
                    description: The name of the ConfigMap that was copied.
                    type: string
                  name:
                    description: The name of the copy, which holds a digest of its files.
                    type: string
                required:
                - source
                - name
                type: object
              succeeded:
                description: 'The number of trials that have succeeded. Default: `0`.'
                type: integer
                format: int64
              failed:
                description: 'The number of trials that have failed. Default: `0`.'
                type: integer
                format: int64
              total:
                description: 'The number of trials in all. Default: `0`.'
                type: integer
                format: int64
              best:
                description: The best trial so far, by the objective.
                properties:
                  name:
                    description: The name of the trial's League.
                    type: string
                  settings:
                    description: The values of the fields that vary, by path.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  repeat:
                    description: Which repeat of its setting the trial is, counted from 0.
                    type: integer
                    format: int64
                  code:
                    type: string
                    description: A digest of the user's code that the trial ran, if there is any.
                  phase:
                    description: 'The phase of the trial''s League. Default: `Pending`.'
                    enum: &id003
                    - Pending
                    - Running
                    - Suspended
                    - Succeeded
                    - Failed
                    type: string
                  score:
                    type: number
                    description: The value of the objective's metric, once the trial has succeeded.
                  rating:
                    type: number
                    description: The trial's rating in the Sweep's tournament.
                  tournamentReturn:
                    type: number
                    description: 'In a game without a winner: the trial''s mean return in the Sweep''s
                      tournament.'
                  interval:
                    items:
                      type: number
                    type: array
                    description: The 95% interval of `rating` or of `tournamentReturn`.
                  steps:
                    description: 'The trial''s training steps, once it has ended. Default: `0`.'
                    type: integer
                    format: int64
                  matches:
                    description: 'The trial''s training matches, once it has ended. Default: `0`.'
                    type: integer
                    format: int64
                  winRate:
                    type: number
                    description: The win rate in the trial's last evaluation.
                  meanReturn:
                    type: number
                    description: The mean return in the trial's last evaluation.
                  statistics:
                    additionalProperties:
                      type: number
                    description: The means of the game's statistics in the trial's last evaluation.
                    type: object
                  message:
                    type: string
                    description: Why the trial failed.
                required: &id004
                - name
                - settings
                - repeat
                type: object
              trials:
                description: Every trial. A trial that has ended is remembered here, and is not run again.
                items:
                  description: The state and results of one trial, which is one League of a Sweep.
                  properties:
                    name:
                      description: The name of the trial's League.
                      type: string
                    settings:
                      description: The values of the fields that vary, by path.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    repeat:
                      description: Which repeat of its setting the trial is, counted from 0.
                      type: integer
                      format: int64
                    code:
                      type: string
                      description: A digest of the user's code that the trial ran, if there is any.
                    phase:
                      description: 'The phase of the trial''s League. Default: `Pending`.'
                      enum: *id003
                      type: string
                    score:
                      type: number
                      description: The value of the objective's metric, once the trial has succeeded.
                    rating:
                      type: number
                      description: The trial's rating in the Sweep's tournament.
                    tournamentReturn:
                      type: number
                      description: 'In a game without a winner: the trial''s mean return in the Sweep''s
                        tournament.'
                    interval:
                      items:
                        type: number
                      type: array
                      description: The 95% interval of `rating` or of `tournamentReturn`.
                    steps:
                      description: 'The trial''s training steps, once it has ended. Default: `0`.'
                      type: integer
                      format: int64
                    matches:
                      description: 'The trial''s training matches, once it has ended. Default: `0`.'
                      type: integer
                      format: int64
                    winRate:
                      type: number
                      description: The win rate in the trial's last evaluation.
                    meanReturn:
                      type: number
                      description: The mean return in the trial's last evaluation.
                    statistics:
                      additionalProperties:
                        type: number
                      description: The means of the game's statistics in the trial's last evaluation.
                      type: object
                    message:
                      type: string
                      description: Why the trial failed.
                  required: *id004
                  type: object
                type: array
            type: object
