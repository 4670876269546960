# Written by `make generate` from trainer/kubeleague/spec. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: leagues.kubeleague.dev
spec:
  group: kubeleague.dev
  scope: Namespaced
  names:
    kind: League
    listKind: LeagueList
    singular: league
    plural: leagues
    categories:
    - kubeleague
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Game
      type: string
      jsonPath: .spec.game.name
    - name: Phase
      type: string
      jsonPath: .status.phase
    - name: Steps
      type: integer
      jsonPath: .status.steps
    - name: Steps/s
      type: integer
      jsonPath: .status.stepsPerSecond
    - name: Pool
      type: integer
      jsonPath: .status.poolSize
    - name: Win-Rate
      type: number
      jsonPath: .status.evaluation.winRate
    - name: Actors
      type: integer
      jsonPath: .status.replicas
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    subresources:
      status: {}
      scale:
        specReplicasPath: .spec.actors.replicas
        statusReplicasPath: .status.replicas
        labelSelectorPath: .status.selector
    schema:
      openAPIV3Schema:
        type: object
        description: 'A self-play league: a game, the players that learn it and the pool that they meet.'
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
                maxLength: 40
                pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                type: string
          spec:
            description: What to train, and where.
            properties:
              image:
                maxLength: 512
                pattern: ^\S+$
                type: string
                description: 'The trainer image of all the pods. Default: the one that the chart names.'
              code:
                description: Your own modules. For more than a ConfigMap holds, build on the trainer image
                  instead.
                properties:
                  configMap:
                    maxLength: 253
                    minLength: 1
                    type: string
                    description: A ConfigMap whose keys become importable files. A local run imports from
                      beside the manifest, and from this ConfigMap if the same file holds it.
                type: object
              coordinator:
                description: The pod that keeps the state and writes the store.
                properties:
                  image:
                    maxLength: 512
                    pattern: ^\S+$
                    type: string
                    description: 'The image of these pods. Default: `spec.image`.'
                  resources:
                    description: The container's resources, as in a Pod. They are laid over the role's
                      default requests.
                    properties:
                      requests:
                        description: What the scheduler sets aside.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      limits:
                        description: What the container may use at most.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  podTemplate:
                    description: 'Laid over each pod: tolerations, selectors, volumes, sidecars, a service
                      account.'
                    properties:
                      metadata:
                        description: No name can be given.
                        properties:
                          labels:
                            additionalProperties:
                              type: string
                            description: Any but those under `kubeleague.dev`.
                            maxProperties: 64
                            type: object
                          annotations:
                            additionalProperties:
                              type: string
                            description: Likewise.
                            maxProperties: 64
                            type: object
                        type: object
                      spec:
                        description: Any fields of a Pod's `spec`. KubeLeague's own container is named
                          `kubeleague`.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                type: object
              actors:
                description: The CPU pods that play matches.
                properties:
                  image:
                    maxLength: 512
                    pattern: ^\S+$
                    type: string
                    description: 'The image of these pods. Default: `spec.image`.'
                  resources:
                    description: The container's resources, as in a Pod. They are laid over the role's
                      default requests.
                    properties:
                      requests:
                        description: What the scheduler sets aside.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      limits:
                        description: What the container may use at most.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  podTemplate:
                    description: 'Laid over each pod: tolerations, selectors, volumes, sidecars, a service
                      account.'
                    properties:
                      metadata:
                        description: No name can be given.
                        properties:
                          labels:
                            additionalProperties:
                              type: string
                            description: Any but those under `kubeleague.dev`.
                            maxProperties: 64
                            type: object
                          annotations:
                            additionalProperties:
                              type: string
                            description: Likewise.
                            maxProperties: 64
                            type: object
                        type: object
                      spec:
                        description: Any fields of a Pod's `spec`. KubeLeague's own container is named
                          `kubeleague`.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  replicas:
                    description: 'The number of pods, which `kubectl scale` sets. A local run goes by
                      its cores instead. Default: `1`.'
                    maximum: 2000
                    minimum: 0
                    type: integer
                    format: int64
                    default: 1
                  matches:
                    maximum: 65536
                    minimum: 1
                    type: integer
                    description: 'The most matches that one actor plays at once, in a local run too. Default:
                      for a batched game 1024; 128 for a PettingZoo game of turns; and 64 for others and
                      in a Tournament. Fewer where many seats move or the batch is small.'
                    format: int64
                  stallSeconds:
                    description: 'How long an actor may take to build its games, or to step each of them
                      once. It is then taken for hung and replaced, in a local run too. Default: `300`.'
                    maximum: 86400
                    minimum: 1
                    type: integer
                    format: int64
                type: object
                default: {}
              store:
                description: Where the pool, ratings and checkpoints are kept. A local run uses `runs/NAME`
                  instead.
                properties:
                  volume:
                    description: A persistent volume. Only the coordinator mounts it, so ReadWriteOnce
                      is enough.
                    properties:
                      size:
                        description: 'The size of the claim that the operator makes. Default: `10Gi`.'
                        maxLength: 32
                        pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                        type: string
                      storageClassName:
                        maxLength: 253
                        minLength: 1
                        type: string
                        description: 'The class of that claim. Default: the cluster''s.'
                      claimName:
                        maxLength: 253
                        minLength: 1
                        type: string
                        description: A claim of your own, used instead. The store is the folder with the
                          league's name.
                    type: object
                  url:
                    maxLength: 1024
                    pattern: ^(s3|gs|az)://\S+$
                    type: string
                    description: 'A bucket and prefix, in place of a volume: `s3://`, `gs://` or `az://`.'
                  secretName:
                    maxLength: 253
                    minLength: 1
                    type: string
                    description: A Secret whose keys become the coordinator's environment, such as `AWS_ACCESS_KEY_ID`.
                  retain:
                    description: 'Whether the claim that the operator made for this resource outlives
                      it. A claim that was there before always does. Default: `true`.'
                    type: boolean
                type: object
                x-kubernetes-validations:
                - rule: '!(has(self.url) && has(self.volume))'
                  message: give either a url or a volume, not both
                  fieldPath: .url
                - rule: '!(has(self.secretName) && !has(self.url))'
                  message: a Secret is for a bucket; give its url too
                  fieldPath: .secretName
                - rule: '!((has(self.retain) && self.retain == false) && (has(self.url) || has(self.volume)
                    && has(self.volume.claimName)))'
                  message: only a claim that the operator made can be deleted
                  fieldPath: .retain
              suspend:
                description: 'Saves and frees all pods, until it is false again. Default: `false`.'
                type: boolean
              ttlSecondsAfterFinished:
                exclusiveMaximum: true
                minimum: 0
                type: integer
                description: 'When to delete this resource after it has succeeded or failed. Its store
                  is kept, as for any deletion. Default: never.'
                maximum: 2147483648
                format: int64
              backoffLimit:
                description: 'How often pods may fail, with no progress in between, before this resource
                  does. Pods that are evicted or deleted do not count. Default: `3`.'
                maximum: 1000
                minimum: 0
                type: integer
                format: int64
              seed:
                description: 'Seeds the first weights, the matchmaking and every match. Default: `0`.'
                maximum: 9007199254740991
                minimum: 0
                type: integer
                format: int64
              game:
                description: The game that the league plays.
                properties:
                  name:
                    description: '`connect-four`, `duel`, `partner-choice`, `openspiel:NAME`, `pettingzoo:ID_OR_MODULE`,
                      `gymnasium:ID` or `python:MODULE:FACTORY`.'
                    maxLength: 253
                    minLength: 1
                    type: string
                  params:
                    description: Passed to the game.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  drawnParams:
                    description: Parameters that change from match to match. They may not change the seats
                      or spaces.
                    items:
                      description: A parameter that is drawn from each match's seed, in one of three ways.
                      properties:
                        name:
                          description: The parameter.
                          maxLength: 253
                          minLength: 1
                          type: string
                        uniform:
                          description: Real numbers between two bounds.
                          properties:
                            low:
                              description: The least.
                              type: number
                            high:
                              description: The greatest.
                              type: number
                          required:
                          - low
                          - high
                          type: object
                          x-kubernetes-validations: &id001
                          - rule: '!(self.high <= self.low)'
                            message: must be above low
                            fieldPath: .high
                        normal:
                          description: A normal distribution.
                          properties:
                            mean:
                              description: Its centre.
                              type: number
                            std:
                              description: Its standard deviation.
                              exclusiveMinimum: true
                              type: number
                              minimum: 0
                          required:
                          - mean
                          - std
                          type: object
                        values:
                          items:
                            x-kubernetes-preserve-unknown-fields: true
                          maxItems: 1024
                          minItems: 1
                          type: array
                          description: Values that are equally likely.
                      required:
                      - name
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  sides:
                    description: 'Default: the game''s own. Otherwise each seat that is not scripted is
                      a side, unless the seats'' returns rise and fall together: then they are one side,
                      `team`.'
                    items:
                      description: Seats that one player controls together. The side's return is their
                        mean.
                      properties:
                        name:
                          description: What `players[].sides` and the results call it.
                          maxLength: 40
                          pattern: ^[A-Za-z][A-Za-z0-9_-]*$
                          type: string
                        seats:
                          description: Seat names, in which `*`, `?` and `[...]` are wildcards.
                          items:
                            maxLength: 253
                            minLength: 1
                            type: string
                          maxItems: 1024
                          minItems: 1
                          type: array
                        shareRewards:
                          description: 'Whether each seat learns from the side''s mean reward, even after
                            it has left the match. Default: `false`.'
                          type: boolean
                      required:
                      - name
                      - seats
                      type: object
                    maxItems: 1024
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  scriptedSeats:
                    description: Seats that are part of the scenery.
                    items:
                      description: Seats that a script plays in every match, whoever holds their side.
                        They need be on none.
                      properties:
                        seats:
                          description: Seat names, with wildcards.
                          items:
                            maxLength: 253
                            minLength: 1
                            type: string
                          maxItems: 1024
                          minItems: 1
                          type: array
                        scripted:
                          description: As for a player.
                          maxLength: 253
                          minLength: 1
                          type: string
                        params:
                          description: Passed to the script.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - seats
                      - scripted
                      type: object
                    maxItems: 64
                    type: array
                  outcome:
                    maxLength: 253
                    pattern: ^(return|none|info:.+)$
                    type: string
                    description: 'What ranks the sides, the highest first: their `return`, or the last
                      value of `info:KEY`. With `none` nobody wins, and players are compared by return.
                      Default: `return`, but `none` for one side or a cooperative game.'
                  maxSteps:
                    maximum: 9007199254740991
                    minimum: 1
                    type: integer
                    description: A match that reaches this many steps is cut short, and counts as timed
                      out.
                    format: int64
                  openingMoves:
                    description: 'The first steps of every match are played at random, and nobody learns
                      from them. It varies the matches of a game without chance. Default: `0`.'
                    maximum: 10000
                    minimum: 0
                    type: integer
                    format: int64
                  maskKey:
                    description: 'The key, method or attribute that holds the legal actions. By default,
                      the names that other libraries use are obeyed too. Default: `action_mask`.'
                    maxLength: 253
                    minLength: 1
                    type: string
                  statistics:
                    description: The game's own figures, kept by player in the metrics and the store.
                    items:
                      description: A number that the game reports in its infos.
                      properties:
                        name:
                          description: The info key. Dots reach into nested dicts.
                          maxLength: 253
                          minLength: 1
                          type: string
                        reduce:
                          description: 'How a seat''s values over one match become one. A side has the
                            mean of its seats''. Default: `sum`.'
                          enum:
                          - sum
                          - mean
                          - last
                          - min
                          - max
                          type: string
                        histogram:
                          description: Bins of equal width. A value outside them counts in the nearest.
                          properties:
                            low:
                              description: The least.
                              type: number
                            high:
                              description: The greatest.
                              type: number
                            bins:
                              description: 'How many. Default: `10`.'
                              maximum: 100
                              minimum: 2
                              type: integer
                              format: int64
                          required:
                          - low
                          - high
                          type: object
                          x-kubernetes-validations: *id001
                      required:
                      - name
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                required:
                - name
                type: object
              players:
                description: 'Default: one learning player, `main`, and `random` as the anchor.'
                items:
                  description: A learning player or, with `scripted` or `checkpoint`, a frozen one.
                  properties:
                    name:
                      description: Letters, digits, `-` and `_`, starting with a letter. Snapshots are
                        named NAME@1 and on.
                      maxLength: 40
                      pattern: ^[A-Za-z][A-Za-z0-9_-]*$
                      type: string
                    sides:
                      items:
                        maxLength: 253
                        minLength: 1
                        type: string
                      maxItems: 1024
                      minItems: 1
                      type: array
                      description: 'The sides that it and its snapshots may take, with wildcards. Default:
                        any.'
                    scripted:
                      maxLength: 253
                      minLength: 1
                      type: string
                      description: '`random`, `constant:ACTION`, `mcts:N`, `python:MODULE:CLASS`, or a
                        name that the game brings. It joins the pool.'
                    params:
                      description: Passed to the script.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    checkpoint:
                      description: 'Weights from elsewhere, which are copied into the store once. The
                        player is frozen and joins the pool, unless it has `ppo` or another field of a
                        learning player: then it starts from them.'
                      properties:
                        store:
                          maxLength: 1024
                          minLength: 1
                          type: string
                          description: 'Another league''s store: a folder, from the manifest''s, a bucket''s
                            URL or `league/NAME`.'
                        player:
                          maxLength: 253
                          minLength: 1
                          type: string
                          description: 'A player of that store, such as `main@40` or `best`. Default:
                            its first learning player.'
                        weights:
                          maxLength: 1024
                          minLength: 1
                          type: string
                          description: 'A safetensors file, in place of a store: a path, a key of `code.configMap`
                            or a URL.'
                        secretName:
                          maxLength: 253
                          minLength: 1
                          type: string
                          description: 'On a cluster: a Secret with the bucket''s keys, as for `store`.
                            Default: the league''s own.'
                      type: object
                      x-kubernetes-validations:
                      - rule: '!(![has(self.store), has(self.weights)].exists_one(given, given))'
                        message: give one of store and weights
                      - rule: '!(has(self.player) && has(self.weights))'
                        message: a weights file holds only one player
                        fieldPath: .player
                    anchor:
                      description: 'Whether this frozen player''s rating reads 1500. With no anchor, `random`
                        is added. Default: `false`.'
                      type: boolean
                    role:
                      description: 'The player''s part in the league, which settles its opponents, snapshots
                        and resets. Default: `main`.'
                      enum:
                      - main
                      - mainExploiter
                      - leagueExploiter
                      type: string
                    model:
                      description: 'The network: a body, then any memory, then a head for the policy and
                        one for the value.'
                      properties:
                        type:
                          maxLength: 253
                          minLength: 1
                          type: string
                          description: 'The body: `mlp`, `cnn`, or `python:MODULE:CLASS` for a torch module
                            of your own. Default: `cnn` for an observation with an image, and otherwise
                            `mlp`.'
                        hidden:
                          items:
                            maximum: 16384
                            minimum: 1
                            type: integer
                            format: int64
                          maxItems: 16
                          type: array
                          description: 'The widths of the dense layers. Default: `[256, 256]` for `mlp`.
                            For `cnn`, `[128]` after a board and `[512]` after an image.'
                        convolutions:
                          items:
                            description: One convolution, without padding, and a ReLU.
                            properties:
                              filters:
                                description: Its output channels.
                                maximum: 16384
                                minimum: 1
                                type: integer
                                format: int64
                              size:
                                description: 'The side of its square kernel. Default: `3`.'
                                maximum: 64
                                minimum: 1
                                type: integer
                                format: int64
                              stride:
                                description: 'Its step. Default: `1`.'
                                maximum: 64
                                minimum: 1
                                type: integer
                                format: int64
                            required: &id002
                            - filters
                            type: object
                          maxItems: 16
                          minItems: 1
                          type: array
                          description: 'For `cnn`: what each box with three axes goes through first. Default:
                            by its size.'
                        channels:
                          enum: &id003
                          - first
                          - last
                          type: string
                          description: 'For `cnn`: which axis holds the channels. Default: the one that
                            leaves the squarer plane.'
                        normalize:
                          description: 'Whether `mlp` and `cnn` scale each input, or each channel, by
                            its running mean and deviation. Default: `true`.'
                          type: boolean
                        seatInput:
                          type: boolean
                          description: 'Whether the policy is told which seat it plays. Default: wherever
                            seats share the network and their observations do not tell them apart.'
                        params:
                          description: Passed to a module of your own.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        memory:
                          enum: &id004
                          - lstm
                          - gru
                          type: string
                          description: A recurrent layer, whose state is kept for each match and seat.
                        memorySize:
                          description: 'Its width. Default: `128`.'
                          maximum: 16384
                          minimum: 1
                          type: integer
                          format: int64
                      type: object
                      x-kubernetes-validations: &id005
                      - rule: '!(has(self.type) && !(self.type in [''mlp'', ''cnn'']) && !(has(self.type)
                          && self.type .startsWith(''python:'')))'
                        message: give mlp, cnn or python:MODULE:CLASS
                        fieldPath: .type
                      - rule: '!(has(self.hidden) && (has(self.type) && self.type .startsWith(''python:'')))'
                        message: a module of your own brings its own layers
                        fieldPath: .hidden
                      - rule: '!((has(self.convolutions) || has(self.channels)) && !(has(self.type) &&
                          self.type == ''cnn''))'
                        message: 'convolutions and channels need `type: cnn`'
                    networks:
                      description: Seats that are not named here share one network for each pair of spaces.
                      items:
                        description: A network of its own for some seats, which must have the same spaces.
                        properties:
                          name:
                            description: What `check` calls it.
                            maxLength: 40
                            pattern: ^[A-Za-z][A-Za-z0-9_-]*$
                            type: string
                          seats:
                            description: Seat names, with wildcards.
                            items:
                              maxLength: 253
                              minLength: 1
                              type: string
                            maxItems: 1024
                            minItems: 1
                            type: array
                          model:
                            description: 'Default: the player''s `model`.'
                            properties:
                              type:
                                maxLength: 253
                                minLength: 1
                                type: string
                                description: 'The body: `mlp`, `cnn`, or `python:MODULE:CLASS` for a torch
                                  module of your own. Default: `cnn` for an observation with an image,
                                  and otherwise `mlp`.'
                              hidden:
                                items:
                                  maximum: 16384
                                  minimum: 1
                                  type: integer
                                  format: int64
                                maxItems: 16
                                type: array
                                description: 'The widths of the dense layers. Default: `[256, 256]` for
                                  `mlp`. For `cnn`, `[128]` after a board and `[512]` after an image.'
                              convolutions:
                                items:
                                  description: One convolution, without padding, and a ReLU.
                                  properties:
                                    filters:
                                      description: Its output channels.
                                      maximum: 16384
                                      minimum: 1
                                      type: integer
                                      format: int64
                                    size:
                                      description: 'The side of its square kernel. Default: `3`.'
                                      maximum: 64
                                      minimum: 1
                                      type: integer
                                      format: int64
                                    stride:
                                      description: 'Its step. Default: `1`.'
                                      maximum: 64
                                      minimum: 1
                                      type: integer
                                      format: int64
                                  required: *id002
                                  type: object
                                maxItems: 16
                                minItems: 1
                                type: array
                                description: 'For `cnn`: what each box with three axes goes through first.
                                  Default: by its size.'
                              channels:
                                enum: *id003
                                type: string
                                description: 'For `cnn`: which axis holds the channels. Default: the one
                                  that leaves the squarer plane.'
                              normalize:
                                description: 'Whether `mlp` and `cnn` scale each input, or each channel,
                                  by its running mean and deviation. Default: `true`.'
                                type: boolean
                              seatInput:
                                type: boolean
                                description: 'Whether the policy is told which seat it plays. Default:
                                  wherever seats share the network and their observations do not tell
                                  them apart.'
                              params:
                                description: Passed to a module of your own.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              memory:
                                enum: *id004
                                type: string
                                description: A recurrent layer, whose state is kept for each match and
                                  seat.
                              memorySize:
                                description: 'Its width. Default: `128`.'
                                maximum: 16384
                                minimum: 1
                                type: integer
                                format: int64
                            type: object
                            x-kubernetes-validations: *id005
                        required:
                        - name
                        - seats
                        type: object
                      maxItems: 64
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    ppo:
                      description: Proximal policy optimisation. A sample is one decision of this player.
                      properties:
                        learningRate:
                          exclusiveMinimum: true
                          type: number
                          description: 'Adam''s step size. Default: 0.002 where several seats take turns.
                            Otherwise 0.0005, or up to 0.002 for hidden layers narrower than 256.'
                          minimum: 0
                        learningRateSchedule:
                          description: 'Default: none if `learningRate` is given. Otherwise, in a game
                            with a winner, the rate falls to 15% by `stop.steps`.'
                          properties:
                            to:
                              description: The last value.
                              minimum: 0
                              type: number
                            steps:
                              description: The player's own steps until then, counted anew after a reset.
                                `stop` has no say in it.
                              maximum: 9007199254740991
                              minimum: 1
                              type: integer
                              format: int64
                            shape:
                              description: 'By equal amounts, or by equal factors. Default: `linear`.'
                              enum: &id006
                              - linear
                              - geometric
                              type: string
                          required: &id007
                          - to
                          - steps
                          type: object
                          x-kubernetes-validations: &id008
                          - rule: '!(self.to == 0.0 && (has(self.shape) && self.shape == ''geometric''))'
                            message: a geometric schedule never reaches 0
                            fieldPath: .to
                        epochs:
                          maximum: 100
                          minimum: 1
                          type: integer
                          description: 'Passes over each batch. Default: 4 at first, and fewer as the
                            player''s samples add up.'
                          format: int64
                        batchSize:
                          maximum: 16777216
                          minimum: 16
                          type: integer
                          description: 'Samples in one update. Default: about ten times the square root
                            of the player''s samples so far, from 512 to 262,144.'
                          format: int64
                        minibatchSize:
                          maximum: 16777216
                          minimum: 1
                          type: integer
                          description: 'The most samples in one gradient step. Default: a share of the
                            batch, from 128 to 4,096.'
                          format: int64
                        discount:
                          description: 'The discount from one of a seat''s decisions to its next. Default:
                            `0.99`.'
                          maximum: 1
                          minimum: 0
                          type: number
                        gaeLambda:
                          maximum: 1
                          minimum: 0
                          type: number
                          description: 'The decay of the advantage trace. Default: 0.8 where several seats
                            take turns, and otherwise 0.95.'
                        clip:
                          description: 'How far the probability ratio may leave 1 before its gradient
                            is cut. Default: `0.2`.'
                          exclusiveMinimum: true
                          type: number
                          minimum: 0
                        entropy:
                          minimum: 0
                          type: number
                          description: 'The weight of the entropy bonus. Default: a weight that adapts,
                            to keep choices from narrowing down too soon. With `entropySchedule`, or if
                            a population tunes it, 0.1.'
                        entropySchedule:
                          description: Moves a setting from its own value to another, where it then stays.
                          properties:
                            to:
                              description: The last value.
                              minimum: 0
                              type: number
                            steps:
                              description: The player's own steps until then, counted anew after a reset.
                                `stop` has no say in it.
                              maximum: 9007199254740991
                              minimum: 1
                              type: integer
                              format: int64
                            shape:
                              description: 'By equal amounts, or by equal factors. Default: `linear`.'
                              enum: *id006
                              type: string
                          required: *id007
                          type: object
                          x-kubernetes-validations: *id008
                        magnet:
                          description: 'Default: none, but `{weight: 0.3, rate: 0.02}` in an OpenSpiel
                            contest that hides information, unless `entropy` or its schedule is given.'
                          properties:
                            weight:
                              description: 'The weight of the KL divergence. Default: `0.3`.'
                              exclusiveMinimum: true
                              type: number
                              minimum: 0
                            rate:
                              description: 'How far the copy''s weights move toward the policy''s in each
                                update. At 0 it stays put. Default: `0.01`.'
                              maximum: 1
                              minimum: 0
                              type: number
                          type: object
                        valueWeight:
                          description: 'The weight of the value loss. Default: `0.5`.'
                          minimum: 0
                          type: number
                        maxGradNorm:
                          description: 'Gradients are scaled down to this norm. Default: `1.0`.'
                          exclusiveMinimum: true
                          type: number
                          minimum: 0
                        maxLag:
                          description: 'Samples played more than this many updates ago are dropped. Default:
                            `8`.'
                          maximum: 10000
                          minimum: 0
                          type: integer
                          format: int64
                        sequenceLength:
                          description: 'For a model with memory: the most decisions that a gradient flows
                            back through. Default: `16`.'
                          maximum: 1024
                          minimum: 1
                          type: integer
                          format: int64
                        precision:
                          description: 'The learner''s arithmetic in the network''s body. Weights and
                            losses are always float32. Default: `float32`.'
                          enum:
                          - float32
                          - bfloat16
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - rule: '!((has(self.entropy) && self.entropy == 0.0) && (has(self.entropySchedule)
                          && has(self.entropySchedule.shape) && self.entropySchedule.shape == ''geometric''))'
                        message: a geometric schedule cannot start at 0
                        fieldPath: .entropy
                    cmaes:
                      description: The evolution strategy CMA-ES, in place of PPO. It needs no gradient,
                        so rare rewards do not harm it, but it suits only small networks.
                      properties:
                        sigma:
                          exclusiveMinimum: true
                          type: number
                          description: 'The first standard deviation of every weight. Default: 1, or 0.02
                            around weights that have been trained.'
                          minimum: 0
                        populationSize:
                          description: 'Candidates in one generation. Default: `64`.'
                          maximum: 100000
                          minimum: 4
                          type: integer
                          format: int64
                        matches:
                          description: 'Matches for each candidate, rounded up so that it has each side
                            equally often. Its score is its mean return. Default: `1`.'
                          maximum: 10000
                          minimum: 1
                          type: integer
                          format: int64
                        covariance:
                          enum:
                          - full
                          - diagonal
                          type: string
                          description: 'Default: `full` for up to 1,000 weights.'
                      type: object
                    algorithm:
                      description: An algorithm of your own, in place of PPO.
                      properties:
                        name:
                          description: '`python:MODULE:CLASS`, where the class is a `kubeleague.Algorithm`.'
                          maxLength: 253
                          minLength: 1
                          type: string
                        params:
                          description: Passed to the class as keyword arguments. A population can tune
                            those that are numbers.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - rule: '!(!self.name.startsWith(''python:''))'
                        message: give python:MODULE:CLASS
                        fieldPath: .name
                    opponents:
                      description: Whom the player trains against.
                      properties:
                        strategy:
                          enum:
                          - pfsp
                          - uniform
                          - self
                          - live
                          - window
                          - quality
                          - nash
                          - fixed
                          - ladder
                          type: string
                          description: 'How opponents are drawn. Default: as the player''s `role` has
                            it.'
                        weighting:
                          enum:
                          - squared
                          - variance
                          - capped
                          - linear
                          type: string
                          description: 'How PFSP weighs an opponent against whom the win rate is x: `squared`
                            (1-x)^2, `variance` x(1-x), `capped` min(0.5, 1-x) or `linear` 1-x. Default:
                            `capped` for a league exploiter, and otherwise `squared`.'
                        selfPlay:
                          maximum: 1
                          minimum: 0
                          type: number
                          description: 'The share of matches against the newest weights. Default: 0.35
                            for the role `main` with no `strategy`, 0.5 for `window`, 0.8 for `quality`,
                            and otherwise 0.'
                        checks:
                          description: 'For the role `main`: the share of matches that look for a weakness.
                            Default: `0.15`.'
                          maximum: 1
                          minimum: 0
                          type: number
                        tooStrong:
                          maximum: 1
                          minimum: 0
                          type: number
                          description: 'At this win rate or less, a live main player''s snapshots are
                            met in its place. Under it, a main exploiter''s snapshot is a weakness. Default:
                            0.1 for a main exploiter, otherwise 0.3.'
                        forgotten:
                          description: 'For the role `main`: under this win rate, an old snapshot counts
                            as forgotten. Default: `0.7`.'
                          maximum: 1
                          minimum: 0
                          type: number
                        window:
                          description: 'For `window`: how many of the last snapshots it draws from. Default:
                            `10`.'
                          maximum: 100000
                          minimum: 1
                          type: integer
                          format: int64
                        qualityStep:
                          description: 'For `quality`: how much a win lowers a snapshot''s quality. Default:
                            `0.01`.'
                          exclusiveMinimum: true
                          type: number
                          minimum: 0
                        fixed:
                          items:
                            description: One opponent of the `fixed` strategy.
                            properties:
                              name:
                                description: A listed player, or a snapshot, which is passed over until
                                  it has been taken.
                                maxLength: 60
                                pattern: ^[A-Za-z][A-Za-z0-9_-]*(@[1-9][0-9]*)?$
                                type: string
                              probability:
                                description: 'Its chance. The chances are scaled to add up to 1. Default:
                                  `1`.'
                                exclusiveMinimum: true
                                type: number
                                minimum: 0
                            required:
                            - name
                            type: object
                          maxItems: 64
                          minItems: 1
                          type: array
                          description: 'For `fixed`: the opponents.'
                          x-kubernetes-list-map-keys:
                          - name
                          x-kubernetes-list-type: map
                        ladder:
                          description: 'For `ladder`: one opponent at a time, until an evaluation shows
                            that it is beaten.'
                          properties:
                            rungs:
                              description: Scripted or imported players of the list, in order. Then come
                                the player's own snapshots.
                              items:
                                maxLength: 253
                                minLength: 1
                                type: string
                              maxItems: 64
                              minItems: 1
                              type: array
                            winRate:
                              description: 'The share of the decided matches that it must win. Draws and
                                time-outs are left out. Default: `0.8`.'
                              maximum: 1
                              minimum: 0
                              type: number
                            minMatches:
                              description: 'The least number of decided matches behind that share. Default:
                                `20`.'
                              maximum: 9007199254740991
                              minimum: 1
                              type: integer
                              format: int64
                          required:
                          - rungs
                          type: object
                        share:
                          exclusiveMinimum: true
                          maximum: 1
                          type: number
                          description: 'The share of a match''s sides that the player holds: rounded down,
                            at least one, and at least one fewer than all. Default: 0.5, and for `live`
                            as many as each of the others.'
                          minimum: 0
                        distinct:
                          maximum: 64
                          minimum: 1
                          type: integer
                          description: 'How many different opponents share the other sides. Default: 1,
                            and for `live` all.'
                          format: int64
                      type: object
                      x-kubernetes-validations:
                      - rule: '!(has(self.weighting) && !(!has(self.strategy) || (has(self.strategy) &&
                          self.strategy == ''pfsp'')))'
                        message: this strategy does not use it
                        fieldPath: .weighting
                      - rule: '!(has(self.selfPlay) && !(!has(self.strategy) || (has(self.strategy) &&
                          self.strategy == ''pfsp'') || (has(self.strategy) && self.strategy == ''uniform'')
                          || (has(self.strategy) && self.strategy == ''window'') || (has(self.strategy)
                          && self.strategy == ''quality'') || (has(self.strategy) && self.strategy ==
                          ''nash'')))'
                        message: this strategy does not use it
                        fieldPath: .selfPlay
                      - rule: '!((has(self.checks) && self.checks != 0.15) && !(!has(self.strategy)))'
                        message: this strategy does not use it
                        fieldPath: .checks
                      - rule: '!(has(self.tooStrong) && !(!has(self.strategy)))'
                        message: this strategy does not use it
                        fieldPath: .tooStrong
                      - rule: '!((has(self.forgotten) && self.forgotten != 0.7) && !(!has(self.strategy)))'
                        message: this strategy does not use it
                        fieldPath: .forgotten
                      - rule: '!((has(self.window) && self.window != 10) && !((has(self.strategy) && self.strategy
                          == ''window'')))'
                        message: this strategy does not use it
                        fieldPath: .window
                      - rule: '!((has(self.qualityStep) && self.qualityStep != 0.01) && !((has(self.strategy)
                          && self.strategy == ''quality'')))'
                        message: this strategy does not use it
                        fieldPath: .qualityStep
                      - rule: '!(has(self.fixed) && !((has(self.strategy) && self.strategy == ''fixed'')))'
                        message: this strategy does not use it
                        fieldPath: .fixed
                      - rule: '!(has(self.ladder) && !((has(self.strategy) && self.strategy == ''ladder'')))'
                        message: this strategy does not use it
                        fieldPath: .ladder
                      - rule: '!((has(self.strategy) && self.strategy == ''fixed'') && !has(self.fixed))'
                        message: '`strategy: fixed` needs this field'
                        fieldPath: .fixed
                      - rule: '!((has(self.strategy) && self.strategy == ''ladder'') && !has(self.ladder))'
                        message: '`strategy: ladder` needs this field'
                        fieldPath: .ladder
                    snapshot:
                      description: 'When a frozen copy of the player joins the pool. One is also taken
                        when training ends. Default: `minSteps: 250000`, and ever more rarely after 50M
                        steps.'
                      properties:
                        everySteps:
                          maximum: 9007199254740991
                          minimum: 1
                          type: integer
                          description: 'The player''s own steps between snapshots: at most, where there
                            is a `winRate` too. Default: twice `minSteps`.'
                          format: int64
                        winRate:
                          maximum: 1
                          minimum: 0
                          type: number
                          description: 'A snapshot is taken once the lowest win rate against the player''s
                            targets passes this. Default: 0.7 with `minSteps`.'
                        minSteps:
                          maximum: 9007199254740991
                          minimum: 1
                          type: integer
                          description: The least own steps between two snapshots by win rate.
                          format: int64
                        minMatches:
                          description: 'The least number of matches behind each of those win rates. Default:
                            `50`.'
                          maximum: 9007199254740991
                          minimum: 1
                          type: integer
                          format: int64
                      type: object
                      x-kubernetes-validations:
                      - rule: '!(has(self.everySteps) && (has(self.minSteps) && self.minSteps > self.everySteps))'
                        message: must not be above everySteps
                        fieldPath: .minSteps
                      - rule: '!((has(self.winRate) && self.winRate == 1.0))'
                        message: no win rate passes 1
                        fieldPath: .winRate
                    reset:
                      description: Whether the player begins anew after a snapshot, so that it finds another
                        strategy.
                      properties:
                        probability:
                          maximum: 1
                          minimum: 0
                          type: number
                          description: 'Default: 1 for a main exploiter, 0.25 for a league exploiter and
                            0 for a main player.'
                        to:
                          enum:
                          - start
                          - earlier
                          - main
                          type: string
                          description: 'Its first weights, an earlier snapshot of its own, or a main player''s
                            newest weights. Default: `start` after a warm start, and otherwise the first
                            of `earlier`, `main` and `start` that there is.'
                        minWinRate:
                          description: 'An `earlier` snapshot must score at least this against the main
                            players. Default: `0.2`.'
                          maximum: 1
                          minimum: 0
                          type: number
                        maxWinRate:
                          description: 'And at most this. Default: `0.5`.'
                          maximum: 1
                          minimum: 0
                          type: number
                      type: object
                      x-kubernetes-validations:
                      - rule: '!((has(self.minWinRate) ? self.minWinRate : 0.2) > (has(self.maxWinRate)
                          ? self.maxWinRate : 0.5))'
                        message: must not be above maxWinRate
                        fieldPath: .minWinRate
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - rule: '!(self.name == ''best'')'
                    message: '''best'' stands for the top-rated player'
                    fieldPath: .name
                  - rule: '!((has(self.anchor) && self.anchor) && (!has(self.scripted) && (!has(self.checkpoint)
                      || (has(self.role) || has(self.ppo) || has(self.cmaes) || has(self.algorithm) ||
                      has(self.opponents) || has(self.snapshot) || has(self.reset)))))'
                    message: a learning player moves, so it cannot be an anchor
                    fieldPath: .anchor
                  - rule: '!(has(self.scripted) && (has(self.checkpoint) || has(self.model) || has(self.networks)
                      || has(self.role) || has(self.ppo) || has(self.cmaes) || has(self.algorithm) ||
                      has(self.opponents) || has(self.snapshot) || has(self.reset)))'
                    message: a scripted player has no weights and does not learn; remove those fields
                    fieldPath: .scripted
                  - rule: '!(has(self.cmaes) && has(self.ppo))'
                    message: give either ppo or cmaes, not both
                    fieldPath: .cmaes
                  - rule: '!(has(self.algorithm) && (has(self.ppo) || has(self.cmaes)))'
                    message: give only one of ppo, cmaes and algorithm
                    fieldPath: .algorithm
                  - rule: '!(has(self.cmaes) && has(self.model) && has(self.model.memory))'
                    message: it cannot train a model with memory
                    fieldPath: .cmaes
                  - rule: '!((has(self.opponents) && has(self.opponents.strategy) && self.opponents.strategy
                      == ''self'') && has(self.snapshot) && has(self.snapshot.winRate))'
                    message: under `self` there is nobody to beat
                    fieldPath: .snapshot.winRate
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              pool:
                description: The frozen players that can be drawn as opponents.
                properties:
                  maxSize:
                    maximum: 9007199254740991
                    minimum: 1
                    type: integer
                    description: 'Past this size, the snapshots that matter least are retired. Default:
                      no limit.'
                    format: int64
                  pinned:
                    description: Snapshots that are never retired. One that was retired comes back, if
                      it has its weights.
                    items:
                      maxLength: 60
                      pattern: ^[A-Za-z][A-Za-z0-9_-]*(@[1-9][0-9]*)?$
                      type: string
                    maxItems: 1024
                    type: array
                  retired:
                    description: Snapshots that are retired, whatever the pool's size.
                    items:
                      maxLength: 60
                      pattern: ^[A-Za-z][A-Za-z0-9_-]*(@[1-9][0-9]*)?$
                      type: string
                    maxItems: 1024
                    type: array
                  retainWeights:
                    description: 'Whether a retired snapshot''s weights stay in the store. Its rating
                      and history always do. Default: `true`.'
                    type: boolean
                  decay:
                    description: 'How a learning player''s counts against an opponent fade with each of
                      their matches. Default: `0.99`.'
                    exclusiveMinimum: true
                    maximum: 1
                    type: number
                    minimum: 0
                type: object
                x-kubernetes-validations:
                - rule: '!((has(self.pinned) && self.pinned .exists(name, !name.contains(''@''))))'
                  message: name a snapshot, such as main@3
                  fieldPath: .pinned
                - rule: '!((has(self.retired) && self.retired .exists(name, !name.contains(''@''))))'
                  message: name a snapshot, such as main@3
                  fieldPath: .retired
              population:
                description: Population-based training. Whenever all members have been judged anew, the
                  weak copy a strong one's weights, optimiser and listed settings, and perturb those settings.
                properties:
                  players:
                    items:
                      maxLength: 40
                      pattern: ^[A-Za-z][A-Za-z0-9_-]*$
                      type: string
                    maxItems: 64
                    minItems: 2
                    type: array
                    description: 'The members, which must have the same model and algorithm. Default:
                      the players of the role `main`, except those of CMA-ES.'
                  settings:
                    description: What is tuned. A member starts with the values in its own algorithm's
                      section.
                    items:
                      description: A setting of the members' algorithm that is inherited and perturbed.
                      properties:
                        name:
                          description: 'For PPO: `learningRate`, `entropy`, `clip`, `valueWeight`, `maxGradNorm`,
                            `discount` or `gaeLambda`. For an algorithm of your own: a number in its `params`.'
                          maxLength: 253
                          minLength: 1
                          type: string
                        low:
                          exclusiveMinimum: true
                          type: number
                          description: The least that it may become.
                          minimum: 0
                        high:
                          exclusiveMinimum: true
                          type: number
                          description: The most.
                          minimum: 0
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - rule: '!(has(self.high) && (has(self.low) && self.low > self.high))'
                        message: must not be above high
                        fieldPath: .low
                    maxItems: 16
                    minItems: 1
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  by:
                    description: 'What judges a member: its last evaluation, or its newest snapshot''s
                      rating. Default: `evaluation`.'
                    enum:
                    - evaluation
                    - rating
                    type: string
                  share:
                    description: 'The share of the members that counts as weak, and as strong: rounded,
                      and at least one. Default: `0.3`.'
                    exclusiveMinimum: true
                    maximum: 0.5
                    type: number
                    minimum: 0
                  probability:
                    description: 'The chance that a copied setting is multiplied or divided by a factor.
                      Default: `0.15`.'
                    maximum: 1
                    minimum: 0
                    type: number
                  minFactor:
                    description: 'The least such factor. Default: `1.1`.'
                    minimum: 1
                    type: number
                  maxFactor:
                    description: 'The greatest. Default: `1.5`.'
                    minimum: 1
                    type: number
                required:
                - settings
                type: object
                x-kubernetes-validations:
                - rule: '!((has(self.minFactor) ? self.minFactor : 1.1) > (has(self.maxFactor) ? self.maxFactor
                    : 1.5))'
                  message: must not be above maxFactor
                  fieldPath: .minFactor
              evaluation:
                description: Matches that measure a frozen copy of each learning player, and train nobody.
                properties:
                  everySteps:
                    description: 'The player''s own steps between evaluations. There is also one when
                      training ends. Default: `500000`.'
                    maximum: 9007199254740991
                    minimum: 1
                    type: integer
                    format: int64
                  matches:
                    description: 'Matches against each opponent, with sides swapped. 0 turns evaluation
                      off. Default: `200`.'
                    maximum: 1000000
                    minimum: 0
                    type: integer
                    format: int64
                  opponents:
                    items:
                      maxLength: 253
                      minLength: 1
                      type: string
                    maxItems: 16
                    minItems: 1
                    type: array
                    description: 'Frozen players from `players`, or scripted forms such as `mcts:100`,
                      which stay out of the pool. Default: the anchor.'
                  greedy:
                    description: 'Whether the player takes its likeliest action rather than a drawn one.
                      Default: `false`.'
                    type: boolean
                  params:
                    description: Laid over `game.params` in these matches. Like drawn ones, they may not
                      change the seats or spaces.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              ratings:
                description: Matches between frozen players, from which their ratings come.
                properties:
                  share:
                    description: 'Rating matches for each training match. The playoff at the end plays
                      up to twice as many. Default: `0.02`.'
                    maximum: 1
                    minimum: 0
                    type: number
                  minMatches:
                    description: 'Every frozen player has played this many before the league ends. Default:
                      `100`.'
                    maximum: 1000000
                    minimum: 1
                    type: integer
                    format: int64
                type: object
              stop:
                description: The first condition that is met ends training. With none, it goes on until
                  you stop it.
                properties:
                  steps:
                    maximum: 9007199254740991
                    minimum: 1
                    type: integer
                    description: 'Training steps: moves of a turn-based game, whoever made them.'
                    format: int64
                  matches:
                    maximum: 9007199254740991
                    minimum: 1
                    type: integer
                    description: Finished training matches.
                    format: int64
                  seconds:
                    exclusiveMinimum: true
                    type: number
                    description: Time spent training, over all runs.
                    minimum: 0
                  poolSize:
                    maximum: 9007199254740991
                    minimum: 1
                    type: integer
                    description: 'Frozen players in the pool: snapshots and listed ones.'
                    format: int64
                  winRate:
                    maximum: 1
                    minimum: 0
                    type: number
                    description: The first learning player's lowest score against the opponents of one
                      evaluation.
                  meanReturn:
                    type: number
                    description: The first learning player's mean return in one evaluation.
                type: object
              learners:
                description: The pods that train.
                properties:
                  image:
                    maxLength: 512
                    pattern: ^\S+$
                    type: string
                    description: 'The image of these pods. Default: `spec.image`.'
                  resources:
                    description: The container's resources, as in a Pod. They are laid over the role's
                      default requests.
                    properties:
                      requests:
                        description: What the scheduler sets aside.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      limits:
                        description: What the container may use at most.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  podTemplate:
                    description: 'Laid over each pod: tolerations, selectors, volumes, sidecars, a service
                      account.'
                    properties:
                      metadata:
                        description: No name can be given.
                        properties:
                          labels:
                            additionalProperties:
                              type: string
                            description: Any but those under `kubeleague.dev`.
                            maxProperties: 64
                            type: object
                          annotations:
                            additionalProperties:
                              type: string
                            description: Likewise.
                            maxProperties: 64
                            type: object
                        type: object
                      spec:
                        description: Any fields of a Pod's `spec`. KubeLeague's own container is named
                          `kubeleague`.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  replicas:
                    maximum: 64
                    minimum: 1
                    type: integer
                    description: 'The most pods, among which the learning players are dealt in turn. With
                      1, they all share one GPU. Default: one for each. A local run goes by its cores
                      instead.'
                    format: int64
                  gpus:
                    description: 'The `nvidia.com/gpu` that each pod requests. Default: `0`.'
                    maximum: 1
                    minimum: 0
                    type: integer
                    format: int64
                  device:
                    description: 'Where to train, in a local run too. `auto` means CUDA in a pod with
                      `gpus: 1`, and locally where there is a GPU. A learner that is to use CUDA and cannot
                      says so and stops. Default: `auto`.'
                    enum:
                    - auto
                    - cpu
                    - cuda
                    type: string
                  stallSeconds:
                    description: 'How long a learner may take to build a player''s model, or for one gradient
                      step. It is then taken for hung and replaced, in a local run too. Default: `300`.'
                    maximum: 86400
                    minimum: 1
                    type: integer
                    format: int64
                type: object
            required:
            - game
            type: object
            x-kubernetes-validations:
            - rule: '!(has(self.players) && !self.players.exists(p, (!has(p.scripted) && (!has(p.checkpoint)
                || (has(p.role) || has(p.ppo) || has(p.cmaes) || has(p.algorithm) || has(p.opponents)
                || has(p.snapshot) || has(p.reset))))))'
              message: 'a league needs a learning player, such as {name: main}'
              fieldPath: .players
            - rule: '!(has(self.players) && self.players.filter(p, (has(p.anchor) && p.anchor)).size()
                > 1)'
              message: only one player can be the anchor
              fieldPath: .players
            - rule: '!(has(self.players) && !self.players.exists(p, (!has(p.scripted) && (!has(p.checkpoint)
                || (has(p.role) || has(p.ppo) || has(p.cmaes) || has(p.algorithm) || has(p.opponents)
                || has(p.snapshot) || has(p.reset)))) && !(has(p.role) && p.role != ''main'')) && self.players.exists(p,
                (has(p.role) && p.role == ''mainExploiter'')))'
              message: there is no main player to exploit
              fieldPath: .players
            - rule: '!(has(self.players) && has(self.evaluation) && has(self.evaluation.opponents) &&
                self.players.exists(p, (!has(p.scripted) && (!has(p.checkpoint) || (has(p.role) || has(p.ppo)
                || has(p.cmaes) || has(p.algorithm) || has(p.opponents) || has(p.snapshot) || has(p.reset))))
                && p.name in self.evaluation.opponents))'
              message: an opponent must be frozen, and one of these learns
              fieldPath: .evaluation.opponents
            - rule: '!((has(self.evaluation) && has(self.evaluation.matches) && self.evaluation.matches
                == 0) && has(self.stop) && (has(self.stop.winRate) || has(self.stop.meanReturn)))'
              message: must be above 0, or stop.winRate and stop.meanReturn are never met
              fieldPath: .evaluation.matches
            - rule: '!((has(self.evaluation) && has(self.evaluation.matches) && self.evaluation.matches
                == 0) && has(self.population) && !(has(self.population) && has(self.population.by) &&
                self.population.by == ''rating''))'
              message: must be above 0 to judge a population
              fieldPath: .evaluation.matches
            - rule: '!(has(self.population) && (!has(self.players) || self.players.filter(p, (!has(p.scripted)
                && (!has(p.checkpoint) || (has(p.role) || has(p.ppo) || has(p.cmaes) || has(p.algorithm)
                || has(p.opponents) || has(p.snapshot) || has(p.reset)))) && !has(p.cmaes)).size() < 2))'
              message: it needs at least two players of PPO, or of an algorithm of your own
              fieldPath: .population
            - rule: '!(has(self.population) && !(has(self.players) && self.players .exists(p, has(p.algorithm)))
                && self.population.settings.exists(s, !(s.name in [''learningRate'', ''entropy'', ''clip'',
                ''valueWeight'', ''maxGradNorm'', ''discount'', ''gaeLambda''])))'
              message: PPO can tune only learningRate, entropy, clip, valueWeight, maxGradNorm, discount,
                gaeLambda
              fieldPath: .population.settings
            - rule: '!((has(self.pool) && has(self.pool.maxSize) && self.pool.maxSize < (has(self.players)
                ? self.players.size() + (self.players.exists(p, (has(p.anchor) && p.anchor) || (has(p.scripted)
                && p.scripted == ''random'')) ? 0 : 1) : 2)))'
              message: must leave room for the anchor, the frozen players and each learning player's newest
              fieldPath: .pool.maxSize
            - rule: '!(has(self.pool) && has(self.pool.maxSize) && (has(self.stop) && has(self.stop.poolSize)
                && self.stop.poolSize > self.pool.maxSize))'
              message: the pool never grows past pool.maxSize
              fieldPath: .stop.poolSize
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
              appliedGeneration:
                type: integer
                description: The generation that the coordinator runs.
                format: int64
              epoch:
                description: The life of one coordinator pod. Each epoch has its own pods and resumes
                  from the store.
                properties:
                  number:
                    description: Counts from 1.
                    type: integer
                    format: int64
                  spec:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: The last accepted spec, from which the operator reconciles.
                  fallback:
                    description: What to go back to if an edit fails. It is kept until the edited spec
                      has trained.
                    properties:
                      spec:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: The spec before the edit. It is left out if it had failed, or had
                          never trained.
                      store:
                        description: The store that a coordinator has opened. Every later one must find
                          it again.
                        properties:
                          location:
                            description: Its claim or its URL.
                            type: string
                          id:
                            description: Tells it from another store in the same place.
                            type: string
                          stepsFound:
                            description: 'The steps that it held when this resource first opened it. Default:
                              `0`.'
                            type: integer
                            format: int64
                        required: &id009
                        - location
                        type: object
                      updates:
                        description: 'The updates at the last look, if the pods of the edited spec were
                          ready then. Default: `0`.'
                        type: integer
                        format: int64
                      wait:
                        description: What keeps the pods of an edit from training.
                        properties:
                          reason:
                            description: That of the condition `Ready`.
                            type: string
                          since:
                            description: When the operator first saw that reason.
                            format: date-time
                            type: string
                        required:
                        - reason
                        - since
                        type: object
                    type: object
                  refused:
                    description: An edit that the game or the store could not take, or whose pods could
                      not train.
                    properties:
                      digest:
                        description: Stands for the edited spec.
                        type: string
                      message:
                        description: Why it was refused.
                        type: string
                      wasUndone:
                        description: 'Whether it had been accepted. The coordinator is then not offered
                          it again. Default: `false`.'
                        type: boolean
                    required:
                    - digest
                    - message
                    type: object
                  store:
                    description: The store that a coordinator has opened. Every later one must find it
                      again.
                    properties:
                      location:
                        description: Its claim or its URL.
                        type: string
                      id:
                        description: Tells it from another store in the same place.
                        type: string
                      stepsFound:
                        description: 'The steps that it held when this resource first opened it. Default:
                          `0`.'
                        type: integer
                        format: int64
                    required: *id009
                    type: object
                  code:
                    type: string
                    description: Stands for the files of `code.configMap` that the epoch began with.
                  learners:
                    description: The learner pods that the coordinator's settings need.
                    type: integer
                    format: int64
                  images:
                    additionalProperties:
                      type: string
                    description: The image of each role, fixed for the epoch.
                    type: object
                  attempt:
                    description: 'Ends the names of the next pods, so that no name is used twice. Default:
                      `0`.'
                    type: integer
                    format: int64
                  countedAttempts:
                    description: 'Pods of earlier attempts were there at the last failure, so their crashes
                      are part of it. Default: `0`.'
                    type: integer
                    format: int64
                required:
                - number
                - learners
                - images
                type: object
              failures:
                description: 'Pods that have failed since `updates` last rose. `spec.backoffLimit` bounds
                  it. Default: `0`.'
                type: integer
                format: int64
              replicas:
                description: 'Actor pods. Default: `0`.'
                type: integer
                format: int64
              selector:
                type: string
                description: The label selector of the actor pods.
              steps:
                description: 'Steps so far: in a League, those of training. Default: `0`.'
                type: integer
                format: int64
              matches:
                description: 'Finished matches, likewise. Default: `0`.'
                type: integer
                format: int64
              updates:
                description: 'The fewest updates of any learning player, or a Tournament''s matches, at
                  their highest: work that is redone after a fault adds none. Default: `0`.'
                type: integer
                format: int64
              stepsPerSecond:
                description: 'The present speed. Default: `0`.'
                type: integer
                format: int64
              poolSize:
                description: 'Frozen players in the pool: snapshots and listed ones. In a Tournament,
                  all players. Default: `0`.'
                type: integer
                format: int64
              storeBytes:
                type: integer
                description: How much of its volume the store takes.
                format: int64
              warnings:
                description: What keeps a league from learning, or an entrant from playing.
                items:
                  type: string
                type: array
              evaluation:
                description: One evaluation of a learning player.
                properties:
                  player:
                    description: The learning player.
                    type: string
                  steps:
                    description: Its own steps when it was frozen for these matches.
                    type: integer
                    format: int64
                  matches:
                    description: Matches played, against all opponents.
                    type: integer
                    format: int64
                  winRate:
                    type: number
                    description: The lowest score against any opponent. Absent in a game that nobody wins.
                  meanReturn:
                    description: The mean return over all matches.
                    type: number
                  opponents:
                    description: The results by opponent.
                    items:
                      description: How one evaluation went against one opponent.
                      properties:
                        opponent:
                          description: The opponent.
                          type: string
                        wins:
                          description: Matches won.
                          type: integer
                          format: int64
                        draws:
                          description: Matches drawn.
                          type: integer
                          format: int64
                        timeouts:
                          description: 'Matches that were undecided when time ran out. They score like
                            draws. Default: `0`.'
                          type: integer
                          format: int64
                        losses:
                          description: Matches lost.
                          type: integer
                          format: int64
                        score:
                          description: Wins and half the draws, from 0 to 1.
                          type: number
                        meanReturn:
                          description: The player's mean return.
                          type: number
                        distinctMatches:
                          type: integer
                          description: The matches that did not just repeat an earlier one.
                          format: int64
                        variedOpeningMoves:
                          description: 'The random moves that began each match, because the two players
                            only repeated themselves. Default: `0`.'
                          type: integer
                          format: int64
                      required:
                      - opponent
                      - wins
                      - draws
                      - losses
                      - score
                      - meanReturn
                      type: object
                    type: array
                  statistics:
                    additionalProperties:
                      type: number
                    description: The player's mean of each of the game's statistics.
                    type: object
                required:
                - player
                - steps
                - matches
                - meanReturn
                type: object
              best:
                type: string
                description: 'In a League: the player that the name `best` stands for.'
              leaderboard:
                description: The listed players, with the best and the newest snapshots. In a Tournament,
                  the best 20.
                items:
                  description: One line of the leaderboard.
                  properties:
                    name:
                      description: The player.
                      type: string
                    kind:
                      description: A learning player shows the figures of its newest snapshot.
                      enum:
                      - learning
                      - snapshot
                      - scripted
                      - imported
                      - remote
                      type: string
                    sides:
                      items:
                        type: string
                      type: array
                      description: The sides that it is tied to. Its figures compare only with those of
                        their other players.
                    retired:
                      description: 'Whether it has left the pool. Default: `false`.'
                      type: boolean
                    rating:
                      type: number
                      description: The anchor reads 1500, and 400 points are odds of ten to one. Absent
                        until it has played.
                    interval:
                      items:
                        type: number
                      type: array
                      description: The 95% interval of the rating or, where nobody wins, of the mean return.
                    mu:
                      type: number
                      description: OpenSkill's estimate of skill.
                    sigma:
                      type: number
                      description: OpenSkill's doubt about `mu`.
                    matches:
                      description: 'The matches behind these figures. Default: `0`.'
                      type: integer
                      format: int64
                    meanReturn:
                      type: number
                      description: 'In a game that nobody wins: the mean return, on the same seeds for
                        every player.'
                  required:
                  - name
                  - kind
                  type: object
                type: array
            type: object
