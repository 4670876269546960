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
        description: Leagues that differ in some fields, and a table of how each did.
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
            description: Which Leagues to run.
            properties:
              template:
                description: A League's `spec`, which needs a `stop`.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              parameters:
                description: Without `samples`, every combination of their values is a setting.
                items:
                  description: A field of the template that varies, or several that vary together.
                  properties:
                    path:
                      maxLength: 253
                      minLength: 1
                      type: string
                      description: From the League's `spec` on, as in `players.main.ppo.learningRate`.
                    paths:
                      items:
                        maxLength: 253
                        minLength: 1
                        type: string
                      maxItems: 16
                      minItems: 2
                      type: array
                      description: In place of `path`. Each of `values` is then a list, with an item for
                        each.
                    values:
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      maxItems: 1000
                      minItems: 1
                      type: array
                      description: What it may be.
                    uniform:
                      description: 'With `samples`: any number in a range.'
                      properties:
                        low:
                          description: The least.
                          type: number
                        high:
                          description: The greatest.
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
                      description: Likewise, evenly in its logarithm.
                      properties:
                        low:
                          description: The least.
                          type: number
                        high:
                          description: The greatest.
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
                description: How many settings to draw at random, in place of the grid.
                format: int64
              seed:
                description: 'Seeds those draws. Default: `0`.'
                maximum: 9007199254740991
                minimum: 0
                type: integer
                format: int64
              repeats:
                description: 'Trials for each setting. Their seeds count up from the template''s. Default:
                  `1`.'
                maximum: 1000
                minimum: 1
                type: integer
                format: int64
              parallelism:
                maximum: 1000
                minimum: 1
                type: integer
                description: 'The most trials at once. Default: 2 on a cluster, and locally one for each
                  core.'
                format: int64
              objective:
                description: What makes a trial the best.
                properties:
                  metric:
                    maxLength: 253
                    pattern: ^(winRate|meanReturn|steps|statistic:.+)$
                    type: string
                    description: '`winRate`, `meanReturn` or `statistic:NAME` of its first learning player''s
                      last evaluation, or its `steps`. Default: `winRate`, or `meanReturn` where nobody
                      wins.'
                  goal:
                    description: 'Which way is better. Default: `maximize`.'
                    enum:
                    - maximize
                    - minimize
                    type: string
                type: object
              tournament:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                description: A Tournament's `spec`, which may be `{}`. At the end it ranks each trial's
                  first learning player, beside any `entrants` of its own.
              ttlSecondsAfterFinished:
                exclusiveMaximum: true
                minimum: 0
                type: integer
                description: 'When to delete this resource and its Leagues after it has ended. Default:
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
            description: What the operator last saw.
            properties:
              phase:
                description: 'The conditions in one word. Default: `Pending`.'
                enum:
                - Pending
                - Running
                - Suspended
                - Succeeded
                - Failed
                type: string
              conditions:
                description: '`Ready` is always there, and each of the others while it holds.'
                items:
                  description: One aspect of its state.
                  properties:
                    type:
                      description: '`Ready`, `Suspended`, `Complete`, `Failed`, `EditRefused` or `StoreAtRisk`.'
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    reason:
                      description: Why, in one CamelCase word.
                      type: string
                    message:
                      description: Why, for people.
                      type: string
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    observedGeneration:
                      type: integer
                      description: The generation that it describes.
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
                description: The generation that the operator has seen.
                format: int64
              spec:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                description: The last accepted spec, from which the operator reconciles.
              code:
                description: The copy of `code.configMap` that the trials run.
                properties:
                  source:
                    description: The ConfigMap that was copied.
                    type: string
                  name:
                    description: The copy, which is named for its files.
                    type: string
                required:
                - source
                - name
                type: object
              succeeded:
                description: 'Trials that have. Default: `0`.'
                type: integer
                format: int64
              failed:
                description: 'Likewise. Default: `0`.'
                type: integer
                format: int64
              total:
                description: 'All trials. Default: `0`.'
                type: integer
                format: int64
              best:
                description: The best trial so far, by the objective.
                properties:
                  name:
                    description: The League.
                    type: string
                  settings:
                    description: The values of the fields that vary, by path.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  repeat:
                    description: Counts from 0.
                    type: integer
                    format: int64
                  code:
                    type: string
                    description: A digest of the user's code that it ran, if it has any.
                  phase:
                    description: 'The League''s. Default: `Pending`.'
                    enum: &id003
                    - Pending
                    - Running
                    - Suspended
                    - Succeeded
                    - Failed
                    type: string
                  score:
                    type: number
                    description: The objective's metric, once it has succeeded.
                  rating:
                    type: number
                    description: In the Sweep's tournament.
                  interval:
                    items:
                      type: number
                    type: array
                    description: The 95% interval of that rating.
                  steps:
                    description: 'Training steps, once it has ended. Default: `0`.'
                    type: integer
                    format: int64
                  matches:
                    description: 'Training matches, likewise. Default: `0`.'
                    type: integer
                    format: int64
                  winRate:
                    type: number
                    description: In its last evaluation.
                  meanReturn:
                    type: number
                    description: Likewise.
                  statistics:
                    additionalProperties:
                      type: number
                    description: Likewise.
                    type: object
                  message:
                    type: string
                    description: Why it failed.
                required: &id004
                - name
                - settings
                - repeat
                type: object
              trials:
                description: Every trial. One that has ended is remembered here, and is not run again.
                items:
                  description: One League of a Sweep.
                  properties:
                    name:
                      description: The League.
                      type: string
                    settings:
                      description: The values of the fields that vary, by path.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    repeat:
                      description: Counts from 0.
                      type: integer
                      format: int64
                    code:
                      type: string
                      description: A digest of the user's code that it ran, if it has any.
                    phase:
                      description: 'The League''s. Default: `Pending`.'
                      enum: *id003
                      type: string
                    score:
                      type: number
                      description: The objective's metric, once it has succeeded.
                    rating:
                      type: number
                      description: In the Sweep's tournament.
                    interval:
                      items:
                        type: number
                      type: array
                      description: The 95% interval of that rating.
                    steps:
                      description: 'Training steps, once it has ended. Default: `0`.'
                      type: integer
                      format: int64
                    matches:
                      description: 'Training matches, likewise. Default: `0`.'
                      type: integer
                      format: int64
                    winRate:
                      type: number
                      description: In its last evaluation.
                    meanReturn:
                      type: number
                      description: Likewise.
                    statistics:
                      additionalProperties:
                        type: number
                      description: Likewise.
                      type: object
                    message:
                      type: string
                      description: Why it failed.
                  required: *id004
                  type: object
                type: array
            type: object
