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
        description: 'A self-play league: a game, the players that learn it and the pool of their opponents.'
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
            description: 'A League''s `spec`: the game, the players, how they train and where they run.'
            properties:
              image:
                maxLength: 512
                pattern: ^\S+$
                type: string
                description: 'The trainer image of all the pods. Default: the image that the Helm chart
                  names.'
              code:
                description: Your own Python modules. If they do not fit in a ConfigMap, extend the trainer
                  image.
                properties:
                  configMap:
                    maxLength: 253
                    minLength: 1
                    type: string
                    description: A ConfigMap whose keys become importable files. A local run imports from
                      the manifest's folder, and from this ConfigMap if the manifest's file also holds
                      it.
                type: object
              coordinator:
                description: The coordinator pod, which holds the run's state and writes the store.
                properties:
                  image:
                    maxLength: 512
                    pattern: ^\S+$
                    type: string
                    description: 'The image of these pods. Default: `spec.image`.'
                  resources:
                    description: The container's resources, as in a Pod. They override the role's default
                      requests.
                    properties:
                      requests:
                        description: The resources that the scheduler reserves for the container.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      limits:
                        description: The most resources that the container may use. A learner or an actor
                          uses a GPU that is listed here, such as `nvidia.com/gpu` or `nvidia.com/mig-1g.10gb`.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      claims:
                        description: The container's resource claims. A learner or an actor with one expects
                          it to be a GPU.
                        items:
                          description: A device from dynamic resource allocation, as in a container's
                            `resources.claims`.
                          properties:
                            name:
                              description: The name of an entry of `podTemplate.spec.resourceClaims`.
                              maxLength: 253
                              minLength: 1
                              type: string
                            request:
                              maxLength: 253
                              minLength: 1
                              type: string
                              description: 'One request of that claim. Default: all of them.'
                          required: &id001
                          - name
                          type: object
                        maxItems: 16
                        type: array
                    type: object
                  podTemplate:
                    description: 'Fields merged into each pod: tolerations, selectors, volumes, sidecars,
                      a service account.'
                    properties:
                      metadata:
                        description: Labels and annotations to add to each pod. A pod's name cannot be
                          set.
                        properties:
                          labels:
                            additionalProperties:
                              type: string
                            description: Labels for each pod. Keys under `kubeleague.dev` are reserved.
                            maxProperties: 64
                            type: object
                          annotations:
                            additionalProperties:
                              type: string
                            description: Annotations for each pod. Keys under `kubeleague.dev` are reserved.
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
                description: 'The actors: the pods that play matches.'
                properties:
                  image:
                    maxLength: 512
                    pattern: ^\S+$
                    type: string
                    description: 'The image of these pods. Default: `spec.image`.'
                  resources:
                    description: The container's resources, as in a Pod. They override the role's default
                      requests.
                    properties:
                      requests:
                        description: The resources that the scheduler reserves for the container.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      limits:
                        description: The most resources that the container may use. A learner or an actor
                          uses a GPU that is listed here, such as `nvidia.com/gpu` or `nvidia.com/mig-1g.10gb`.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      claims:
                        description: The container's resource claims. A learner or an actor with one expects
                          it to be a GPU.
                        items:
                          description: A device from dynamic resource allocation, as in a container's
                            `resources.claims`.
                          properties:
                            name:
                              description: The name of an entry of `podTemplate.spec.resourceClaims`.
                              maxLength: 253
                              minLength: 1
                              type: string
                            request:
                              maxLength: 253
                              minLength: 1
                              type: string
                              description: 'One request of that claim. Default: all of them.'
                          required: *id001
                          type: object
                        maxItems: 16
                        type: array
                    type: object
                  podTemplate:
                    description: 'Fields merged into each pod: tolerations, selectors, volumes, sidecars,
                      a service account.'
                    properties:
                      metadata:
                        description: Labels and annotations to add to each pod. A pod's name cannot be
                          set.
                        properties:
                          labels:
                            additionalProperties:
                              type: string
                            description: Labels for each pod. Keys under `kubeleague.dev` are reserved.
                            maxProperties: 64
                            type: object
                          annotations:
                            additionalProperties:
                              type: string
                            description: Annotations for each pod. Keys under `kubeleague.dev` are reserved.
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
                    description: 'The number of actor pods, which `kubectl scale` sets. A local run uses
                      its core count. Default: `1`.'
                    maximum: 2000
                    minimum: 0
                    type: integer
                    format: int64
                    default: 1
                  matches:
                    maximum: 65536
                    minimum: 1
                    type: integer
                    description: 'The most matches that one actor plays at once, also in a local run.
                      Default: 1024 for a batched game, 128 for a turn-based PettingZoo game, and 64 for
                      other games and in a Tournament. The default is lower if many seats move at once
                      or the batch is small.'
                    format: int64
                  gpus:
                    description: 'The number of `nvidia.com/gpu` that each pod requests, for its networks''
                      forward passes. Default: `0`.'
                    maximum: 1
                    minimum: 0
                    type: integer
                    format: int64
                  device:
                    description: 'The device of the forward passes, also in a local run. It is chosen
                      as for the learners. Default: `auto`.'
                    enum:
                    - auto
                    - cpu
                    - cuda
                    type: string
                  stallSeconds:
                    description: 'The timeout for an actor to build its games, or to step each of them
                      once. An actor that takes longer counts as hung and is replaced, also in a local
                      run. Default: `300`.'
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
                    description: The store's persistent volume. Only the coordinator mounts it, so ReadWriteOnce
                      is enough.
                    properties:
                      size:
                        description: 'The size of the PersistentVolumeClaim that the operator creates.
                          Default: `10Gi`.'
                        maxLength: 32
                        pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                        type: string
                      storageClassName:
                        maxLength: 253
                        minLength: 1
                        type: string
                        description: 'The storage class of the claim that the operator creates. Default:
                          the cluster''s default.'
                      claimName:
                        maxLength: 253
                        minLength: 1
                        type: string
                        description: An existing claim to use instead. The store is the folder on it with
                          the league's name.
                    type: object
                  url:
                    maxLength: 1024
                    pattern: ^(s3|gs|az)://\S+$
                    type: string
                    description: 'A bucket and prefix, instead of a volume: `s3://`, `gs://` or `az://`.'
                  secretName:
                    maxLength: 253
                    minLength: 1
                    type: string
                    description: A Secret whose keys become the coordinator's environment, such as `AWS_ACCESS_KEY_ID`.
                  retain:
                    description: 'Whether the claim that the operator created is kept when this resource
                      is deleted. A claim that existed before is always kept. Default: `true`.'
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
              queue:
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
                description: A Kueue LocalQueue. The run then waits for quota, and saves and waits again
                  if preempted.
              suspend:
                description: 'Set to true to save the run and delete all its pods. Set to false to resume.
                  Default: `false`.'
                type: boolean
              ttlSecondsAfterFinished:
                exclusiveMaximum: true
                minimum: 0
                type: integer
                description: 'The seconds after this resource succeeds or fails until it is deleted. Its
                  store is kept, as with any deletion. Default: never.'
                maximum: 2147483648
                format: int64
              backoffLimit:
                description: 'How many pod failures are allowed with no progress in between, before this
                  resource fails. Evicted and deleted pods do not count. Default: `3`.'
                maximum: 1000
                minimum: 0
                type: integer
                format: int64
              seed:
                description: 'The seed of the initial weights, the matchmaking and every match. Default:
                  `0`.'
                maximum: 9007199254740991
                minimum: 0
                type: integer
                format: int64
              game:
                description: The game that the league plays.
                properties:
                  name:
                    description: 'The game: `connect-four`, `duel`, `partner-choice`, `openspiel:NAME`,
                      `pgx:NAME`, `pettingzoo:ID_OR_MODULE`, `gymnasium:ID`, `envpool:ID` or `python:MODULE:FACTORY`.'
                    maxLength: 253
                    minLength: 1
                    type: string
                  params:
                    description: Parameters for the game.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  drawnParams:
                    description: Parameters drawn at random for each match. They may not change the seats
                      or spaces.
                    items:
                      description: A game parameter drawn from each match's seed, by `uniform`, `normal`
                        or `values`.
                      properties:
                        name:
                          description: The name of the game's parameter.
                          maxLength: 253
                          minLength: 1
                          type: string
                        uniform:
                          description: A range of real numbers.
                          properties:
                            low:
                              description: The lower bound.
                              type: number
                            high:
                              description: The upper bound.
                              type: number
                          required:
                          - low
                          - high
                          type: object
                          x-kubernetes-validations: &id002
                          - rule: '!(self.high <= self.low)'
                            message: must be above low
                            fieldPath: .high
                        normal:
                          description: A normal distribution.
                          properties:
                            mean:
                              description: The distribution's mean.
                              type: number
                            std:
                              description: The distribution's standard deviation.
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
                          description: The values to draw from, all equally likely.
                      required:
                      - name
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  sides:
                    description: 'The groups of seats (agents) that one player controls. Default: the
                      game''s own sides. If it has none, each unscripted seat is a side, unless the seats''
                      returns rise and fall together: then they form one side, `team`.'
                    items:
                      description: 'A side: seats (agents) that one player controls together. Its return
                        is their mean return.'
                      properties:
                        name:
                          description: The side's name, as used in `players[].sides` and in results.
                          maxLength: 40
                          pattern: ^[A-Za-z][A-Za-z0-9_-]*$
                          type: string
                        seats:
                          description: The names of the side's seats, in which `*`, `?` and `[...]` are
                            wildcards.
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
                    description: Seats that a script plays in every match, as part of the environment.
                    items:
                      description: Seats that a script plays in every match, whoever holds their side.
                        They need no side.
                      properties:
                        seats:
                          description: The names of the seats, with wildcards.
                          items:
                            maxLength: 253
                            minLength: 1
                            type: string
                          maxItems: 1024
                          minItems: 1
                          type: array
                        scripted:
                          description: The script that plays the seats, in the same forms as `players[].scripted`.
                          maxLength: 253
                          minLength: 1
                          type: string
                        params:
                          description: Parameters for the script.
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
                    description: 'What ranks the sides in a match, highest first: their `return`, or the
                      last value of `info:KEY`. With `none` nobody wins, and players are compared by return.
                      Default: `return`, but `none` for a game with one side or a cooperative game.'
                  maxSteps:
                    maximum: 9007199254740991
                    minimum: 1
                    type: integer
                    description: A match that reaches this many steps is cut short, and counts as timed
                      out.
                    format: int64
                  openingMoves:
                    description: 'The number of steps at the start of every match that are played at random.
                      Nobody learns from them. They add variety to a deterministic game. Default: `0`.'
                    maximum: 10000
                    minimum: 0
                    type: integer
                    format: int64
                  maskKey:
                    description: 'The key, method or attribute that holds the mask of legal actions. With
                      the default, the names that other libraries use are recognised too. Default: `action_mask`.'
                    maxLength: 253
                    minLength: 1
                    type: string
                  maxEntities:
                    description: 'The most items in a `Sequence` of the observation. Shorter ones are
                      padded to this length. Default: `64`.'
                    maximum: 4096
                    minimum: 1
                    type: integer
                    format: int64
                  perfectInformation:
                    description: 'Declares that a turn-based PettingZoo or Gymnasium game hides nothing
                      from the seat that moves. Search may then play ahead in deep copies of it. Default:
                      `false`.'
                    type: boolean
                  statistics:
                    description: Numbers from the game's info dicts, tracked for each player in the metrics
                      and the store.
                    items:
                      description: A number to track, which the game reports in its info dicts.
                      properties:
                        name:
                          description: The number's key in the info dict. Dots reach into nested dicts.
                          maxLength: 253
                          minLength: 1
                          type: string
                        reduce:
                          description: 'How a seat''s values over one match are combined. A side gets
                            the mean of its seats. Default: `sum`.'
                          enum:
                          - sum
                          - mean
                          - last
                          - min
                          - max
                          type: string
                        histogram:
                          description: A histogram with bins of equal width. A value outside its range
                            counts in the nearest bin.
                          properties:
                            low:
                              description: The lower bound.
                              type: number
                            high:
                              description: The upper bound.
                              type: number
                            bins:
                              description: 'The number of bins. Default: `10`.'
                              maximum: 100
                              minimum: 2
                              type: integer
                              format: int64
                          required:
                          - low
                          - high
                          type: object
                          x-kubernetes-validations: *id002
                      required:
                      - name
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  rewards:
                    description: Terms that are added to the reward that players learn from (reward shaping).
                      They never change who wins, or a reported return.
                    items:
                      description: A number from the game's info dicts that is added to a seat's reward
                        in training.
                      properties:
                        info:
                          description: The number's key in the info dict. Dots reach into nested dicts.
                            It is added at every step that reports it.
                          maxLength: 253
                          minLength: 1
                          type: string
                        weight:
                          description: The number is multiplied by this. A negative weight makes it a
                            penalty.
                          type: number
                        schedule:
                          description: Moves the size of the weight. Its sign stays.
                          properties:
                            to:
                              description: The final value.
                              minimum: 0
                              type: number
                            steps:
                              description: The player's own steps until the final value, whatever `stop`
                                says. A reset restarts them.
                              maximum: 9007199254740991
                              minimum: 1
                              type: integer
                              format: int64
                            shape:
                              description: '`linear` changes the value by equal amounts, and `geometric`
                                by equal factors. Default: `linear`.'
                              enum: &id007
                              - linear
                              - geometric
                              type: string
                          required: &id008
                          - to
                          - steps
                          type: object
                          x-kubernetes-validations: &id009
                          - rule: '!(self.to == 0.0 && (has(self.shape) && self.shape == ''geometric''))'
                            message: a geometric schedule never reaches 0
                            fieldPath: .to
                      required:
                      - info
                      - weight
                      type: object
                    maxItems: 32
                    type: array
                required:
                - name
                type: object
              players:
                description: 'The league''s players. Default: one learning player, `main`, and `random`
                  as the anchor.'
                items:
                  description: One player of a league. It learns, unless `scripted` or `checkpoint` makes
                    it frozen.
                  properties:
                    name:
                      description: 'The player''s name: a letter, then letters, digits, `-` and `_`. Its
                        snapshots are named NAME@1, NAME@2 and so on.'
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
                      description: 'The sides that the player and its snapshots may play, with wildcards.
                        Default: all sides.'
                    scripted:
                      maxLength: 253
                      minLength: 1
                      type: string
                      description: 'Makes this a scripted player, which joins the pool: `random`, `constant:ACTION`,
                        `mcts:N`, `python:MODULE:CLASS`, or a script that the game provides.'
                    params:
                      description: Parameters for the script.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    checkpoint:
                      description: Existing weights to import, which are copied into the store once. The
                        player is frozen and joins the pool. If it has `ppo` or another field of a learning
                        player, it instead trains from these weights (a warm start).
                      properties:
                        store:
                          maxLength: 1024
                          minLength: 1
                          type: string
                          description: 'Another league''s store: a folder relative to the manifest, a
                            bucket URL or `league/NAME`.'
                        player:
                          maxLength: 253
                          minLength: 1
                          type: string
                          description: 'A player of that store, such as `main@40`, `best` or `best+search:200`.
                            Default: its first learning player.'
                        weights:
                          maxLength: 1024
                          minLength: 1
                          type: string
                          description: 'A safetensors file, instead of `store`: a path, a key of `code.configMap`
                            or a URL.'
                        secretName:
                          maxLength: 253
                          minLength: 1
                          type: string
                          description: 'On a cluster: a Secret with the bucket''s keys, as in `spec.store`.
                            Default: the league''s.'
                      type: object
                      x-kubernetes-validations:
                      - rule: '!(![has(self.store), has(self.weights)].exists_one(given, given))'
                        message: give one of store and weights
                      - rule: '!(has(self.player) && has(self.weights))'
                        message: a weights file holds only one player
                        fieldPath: .player
                    anchor:
                      description: 'Whether this frozen player''s rating is fixed at 1500. With no anchor,
                        `random` is added. Default: `false`.'
                      type: boolean
                    role:
                      description: 'The player''s role, as in AlphaStar, which decides its opponents,
                        snapshots and resets. Default: `main`.'
                      enum:
                      - main
                      - mainExploiter
                      - leagueExploiter
                      type: string
                    model:
                      description: 'The neural network: a body, then an optional memory, then a policy
                        head and a value head.'
                      properties:
                        type:
                          maxLength: 253
                          minLength: 1
                          type: string
                          description: 'The body: `mlp`, `cnn`, `resnet`, `attention`, or `python:MODULE:CLASS`
                            for a torch module of your own. Default: `attention` for an observation with
                            a `Sequence`, `cnn` for one with an image, `resnet` for a board under `alphazero`,
                            and otherwise `mlp`.'
                        hidden:
                          items:
                            maximum: 16384
                            minimum: 1
                            type: integer
                            format: int64
                          maxItems: 16
                          type: array
                          description: 'The widths of the dense layers. Default: `[256, 256]` for `mlp`.
                            For the other bodies, `[512]` after an image, and otherwise `[128]`.'
                        blocks:
                          maximum: 64
                          minimum: 1
                          type: integer
                          description: 'For `resnet`: the number of residual blocks, each of two 3x3 convolutions.
                            Default: 2. For `attention`: the number of transformer blocks. Default: 1.'
                          format: int64
                        entities:
                          items:
                            description: One list of entities in the observation. A path is such as `units`,
                              or `enemy/units`.
                            properties:
                              observation:
                                maxLength: 253
                                minLength: 1
                                type: string
                                description: 'The path of a `Sequence`, of an array whose first axis counts
                                  the entities, or of a dict of such arrays. Default: the whole observation.'
                              mask:
                                maxLength: 253
                                minLength: 1
                                type: string
                                description: 'The path of an array that is nonzero for each entity that
                                  is present. Default: an entity whose numbers are all zero is absent.'
                              actions:
                                description: The paths of the `Discrete` actions whose choice i means
                                  entity i, or `""` for an action that is not nested. Any choices beyond
                                  the array's length are ordinary ones.
                                items:
                                  maxLength: 253
                                  type: string
                                maxItems: 32
                                type: array
                            type: object
                          maxItems: 16
                          minItems: 1
                          type: array
                          description: 'For `attention`: the lists of entities. Default: each `Sequence`,
                            and each box with two axes.'
                        entityWidth:
                          maximum: 16384
                          minimum: 1
                          multipleOf: 4
                          type: integer
                          description: 'For `attention`: the width of an entity''s token, which four heads
                            share. Default: 64.'
                          format: int64
                        filters:
                          maximum: 16384
                          minimum: 1
                          type: integer
                          description: 'For `resnet`: the channels of every convolution. Default: 32.'
                          format: int64
                        convolutions:
                          items:
                            description: One convolutional layer, without padding, followed by a ReLU.
                            properties:
                              filters:
                                description: The number of output channels.
                                maximum: 16384
                                minimum: 1
                                type: integer
                                format: int64
                              size:
                                description: 'The width and height of the kernel. Default: `3`.'
                                maximum: 64
                                minimum: 1
                                type: integer
                                format: int64
                              stride:
                                description: 'The stride of the kernel. Default: `1`.'
                                maximum: 64
                                minimum: 1
                                type: integer
                                format: int64
                            required: &id003
                            - filters
                            type: object
                          maxItems: 16
                          minItems: 1
                          type: array
                          description: 'For `cnn`: the layers that each 3D box goes through first. Default:
                            chosen by its size.'
                        channels:
                          enum: &id004
                          - first
                          - last
                          type: string
                          description: 'For `cnn` and `resnet`: which axis holds the channels. Default:
                            the one that leaves the squarer plane.'
                        normalize:
                          description: 'Whether a built-in body normalises its inputs by their running
                            means and deviations. Default: `true`.'
                          type: boolean
                        seatInput:
                          type: boolean
                          description: 'Whether the policy is told which seat it plays. Default: true
                            if seats share the network and their observations do not tell them apart.'
                        params:
                          description: Parameters for a torch module of your own.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        memory:
                          enum: &id005
                          - lstm
                          - gru
                          type: string
                          description: An optional recurrent layer, whose state is kept for each match
                            and seat.
                        memorySize:
                          description: 'The width of the recurrent layer. Default: `128`.'
                          maximum: 16384
                          minimum: 1
                          type: integer
                          format: int64
                      type: object
                      x-kubernetes-validations: &id006
                      - rule: '!(has(self.type) && !(self.type in [''mlp'', ''cnn'', ''resnet'', ''attention''])
                          && !(has(self.type) && self.type .startsWith(''python:'')))'
                        message: give mlp, cnn, resnet, attention or python:MODULE:CLASS
                        fieldPath: .type
                      - rule: '!(has(self.hidden) && (has(self.type) && self.type .startsWith(''python:'')))'
                        message: a module of your own brings its own layers
                        fieldPath: .hidden
                      - rule: '!(has(self.convolutions) && !(has(self.type) && self.type in [''cnn'']))'
                        message: 'this needs `type: cnn`'
                        fieldPath: .convolutions
                      - rule: '!(has(self.channels) && !(has(self.type) && self.type in [''cnn'', ''resnet'']))'
                        message: 'this needs `type: cnn` or `type: resnet`'
                        fieldPath: .channels
                      - rule: '!(has(self.blocks) && !(has(self.type) && self.type in [''resnet'', ''attention'']))'
                        message: 'this needs `type: resnet` or `type: attention`'
                        fieldPath: .blocks
                      - rule: '!(has(self.filters) && !(has(self.type) && self.type in [''resnet'']))'
                        message: 'this needs `type: resnet`'
                        fieldPath: .filters
                      - rule: '!(has(self.entities) && !(has(self.type) && self.type in [''attention'']))'
                        message: 'this needs `type: attention`'
                        fieldPath: .entities
                      - rule: '!(has(self.entityWidth) && !(has(self.type) && self.type in [''attention'']))'
                        message: 'this needs `type: attention`'
                        fieldPath: .entityWidth
                    networks:
                      description: Separate networks for some seats. All other seats with the same spaces
                        share a network.
                      items:
                        description: A separate network for some seats, which must have the same observation
                          and action spaces.
                        properties:
                          name:
                            description: The network's name, as `kubeleague check` shows it.
                            maxLength: 40
                            pattern: ^[A-Za-z][A-Za-z0-9_-]*$
                            type: string
                          seats:
                            description: The names of the seats that use this network, with wildcards.
                            items:
                              maxLength: 253
                              minLength: 1
                              type: string
                            maxItems: 1024
                            minItems: 1
                            type: array
                          model:
                            description: 'The network''s model. Default: the player''s.'
                            properties:
                              type:
                                maxLength: 253
                                minLength: 1
                                type: string
                                description: 'The body: `mlp`, `cnn`, `resnet`, `attention`, or `python:MODULE:CLASS`
                                  for a torch module of your own. Default: `attention` for an observation
                                  with a `Sequence`, `cnn` for one with an image, `resnet` for a board
                                  under `alphazero`, and otherwise `mlp`.'
                              hidden:
                                items:
                                  maximum: 16384
                                  minimum: 1
                                  type: integer
                                  format: int64
                                maxItems: 16
                                type: array
                                description: 'The widths of the dense layers. Default: `[256, 256]` for
                                  `mlp`. For the other bodies, `[512]` after an image, and otherwise `[128]`.'
                              blocks:
                                maximum: 64
                                minimum: 1
                                type: integer
                                description: 'For `resnet`: the number of residual blocks, each of two
                                  3x3 convolutions. Default: 2. For `attention`: the number of transformer
                                  blocks. Default: 1.'
                                format: int64
                              entities:
                                items:
                                  description: One list of entities in the observation. A path is such
                                    as `units`, or `enemy/units`.
                                  properties:
                                    observation:
                                      maxLength: 253
                                      minLength: 1
                                      type: string
                                      description: 'The path of a `Sequence`, of an array whose first
                                        axis counts the entities, or of a dict of such arrays. Default:
                                        the whole observation.'
                                    mask:
                                      maxLength: 253
                                      minLength: 1
                                      type: string
                                      description: 'The path of an array that is nonzero for each entity
                                        that is present. Default: an entity whose numbers are all zero
                                        is absent.'
                                    actions:
                                      description: The paths of the `Discrete` actions whose choice i
                                        means entity i, or `""` for an action that is not nested. Any
                                        choices beyond the array's length are ordinary ones.
                                      items:
                                        maxLength: 253
                                        type: string
                                      maxItems: 32
                                      type: array
                                  type: object
                                maxItems: 16
                                minItems: 1
                                type: array
                                description: 'For `attention`: the lists of entities. Default: each `Sequence`,
                                  and each box with two axes.'
                              entityWidth:
                                maximum: 16384
                                minimum: 1
                                multipleOf: 4
                                type: integer
                                description: 'For `attention`: the width of an entity''s token, which
                                  four heads share. Default: 64.'
                                format: int64
                              filters:
                                maximum: 16384
                                minimum: 1
                                type: integer
                                description: 'For `resnet`: the channels of every convolution. Default:
                                  32.'
                                format: int64
                              convolutions:
                                items:
                                  description: One convolutional layer, without padding, followed by a
                                    ReLU.
                                  properties:
                                    filters:
                                      description: The number of output channels.
                                      maximum: 16384
                                      minimum: 1
                                      type: integer
                                      format: int64
                                    size:
                                      description: 'The width and height of the kernel. Default: `3`.'
                                      maximum: 64
                                      minimum: 1
                                      type: integer
                                      format: int64
                                    stride:
                                      description: 'The stride of the kernel. Default: `1`.'
                                      maximum: 64
                                      minimum: 1
                                      type: integer
                                      format: int64
                                  required: *id003
                                  type: object
                                maxItems: 16
                                minItems: 1
                                type: array
                                description: 'For `cnn`: the layers that each 3D box goes through first.
                                  Default: chosen by its size.'
                              channels:
                                enum: *id004
                                type: string
                                description: 'For `cnn` and `resnet`: which axis holds the channels. Default:
                                  the one that leaves the squarer plane.'
                              normalize:
                                description: 'Whether a built-in body normalises its inputs by their running
                                  means and deviations. Default: `true`.'
                                type: boolean
                              seatInput:
                                type: boolean
                                description: 'Whether the policy is told which seat it plays. Default:
                                  true if seats share the network and their observations do not tell them
                                  apart.'
                              params:
                                description: Parameters for a torch module of your own.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              memory:
                                enum: *id005
                                type: string
                                description: An optional recurrent layer, whose state is kept for each
                                  match and seat.
                              memorySize:
                                description: 'The width of the recurrent layer. Default: `128`.'
                                maximum: 16384
                                minimum: 1
                                type: integer
                                format: int64
                            type: object
                            x-kubernetes-validations: *id006
                        required:
                        - name
                        - seats
                        type: object
                      maxItems: 64
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    critic:
                      description: Gives PPO's value a body of its own, which may see more than the policy
                        does. Only training uses it.
                      properties:
                        input:
                          description: 'What the critic sees: the seat''s `own` observation, the observations
                            of `all` seats, or the game''s `state` together with the seat''s own observation.
                            Default: `own`.'
                          enum:
                          - own
                          - all
                          - state
                          type: string
                        model:
                          description: 'The critic''s body. Default: with `input: own`, the player''s.
                            Otherwise a built-in body with the player''s `hidden`.'
                          properties:
                            type:
                              maxLength: 253
                              minLength: 1
                              type: string
                              description: 'The body: `mlp`, `cnn`, `resnet`, `attention`, or `python:MODULE:CLASS`
                                for a torch module of your own. Default: `attention` for an observation
                                with a `Sequence`, `cnn` for one with an image, `resnet` for a board under
                                `alphazero`, and otherwise `mlp`.'
                            hidden:
                              items:
                                maximum: 16384
                                minimum: 1
                                type: integer
                                format: int64
                              maxItems: 16
                              type: array
                              description: 'The widths of the dense layers. Default: `[256, 256]` for
                                `mlp`. For the other bodies, `[512]` after an image, and otherwise `[128]`.'
                            blocks:
                              maximum: 64
                              minimum: 1
                              type: integer
                              description: 'For `resnet`: the number of residual blocks, each of two 3x3
                                convolutions. Default: 2. For `attention`: the number of transformer blocks.
                                Default: 1.'
                              format: int64
                            entities:
                              items:
                                description: One list of entities in the observation. A path is such as
                                  `units`, or `enemy/units`.
                                properties:
                                  observation:
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                    description: 'The path of a `Sequence`, of an array whose first axis
                                      counts the entities, or of a dict of such arrays. Default: the whole
                                      observation.'
                                  mask:
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                    description: 'The path of an array that is nonzero for each entity
                                      that is present. Default: an entity whose numbers are all zero is
                                      absent.'
                                  actions:
                                    description: The paths of the `Discrete` actions whose choice i means
                                      entity i, or `""` for an action that is not nested. Any choices
                                      beyond the array's length are ordinary ones.
                                    items:
                                      maxLength: 253
                                      type: string
                                    maxItems: 32
                                    type: array
                                type: object
                              maxItems: 16
                              minItems: 1
                              type: array
                              description: 'For `attention`: the lists of entities. Default: each `Sequence`,
                                and each box with two axes.'
                            entityWidth:
                              maximum: 16384
                              minimum: 1
                              multipleOf: 4
                              type: integer
                              description: 'For `attention`: the width of an entity''s token, which four
                                heads share. Default: 64.'
                              format: int64
                            filters:
                              maximum: 16384
                              minimum: 1
                              type: integer
                              description: 'For `resnet`: the channels of every convolution. Default:
                                32.'
                              format: int64
                            convolutions:
                              items:
                                description: One convolutional layer, without padding, followed by a ReLU.
                                properties:
                                  filters:
                                    description: The number of output channels.
                                    maximum: 16384
                                    minimum: 1
                                    type: integer
                                    format: int64
                                  size:
                                    description: 'The width and height of the kernel. Default: `3`.'
                                    maximum: 64
                                    minimum: 1
                                    type: integer
                                    format: int64
                                  stride:
                                    description: 'The stride of the kernel. Default: `1`.'
                                    maximum: 64
                                    minimum: 1
                                    type: integer
                                    format: int64
                                required: *id003
                                type: object
                              maxItems: 16
                              minItems: 1
                              type: array
                              description: 'For `cnn`: the layers that each 3D box goes through first.
                                Default: chosen by its size.'
                            channels:
                              enum: *id004
                              type: string
                              description: 'For `cnn` and `resnet`: which axis holds the channels. Default:
                                the one that leaves the squarer plane.'
                            normalize:
                              description: 'Whether a built-in body normalises its inputs by their running
                                means and deviations. Default: `true`.'
                              type: boolean
                            seatInput:
                              type: boolean
                              description: 'Whether the policy is told which seat it plays. Default: true
                                if seats share the network and their observations do not tell them apart.'
                            params:
                              description: Parameters for a torch module of your own.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            memory:
                              enum: *id005
                              type: string
                              description: An optional recurrent layer, whose state is kept for each match
                                and seat.
                            memorySize:
                              description: 'The width of the recurrent layer. Default: `128`.'
                              maximum: 16384
                              minimum: 1
                              type: integer
                              format: int64
                          type: object
                          x-kubernetes-validations: *id006
                      type: object
                      x-kubernetes-validations:
                      - rule: '!(has(self.model) && has(self.model.memory))'
                        message: a critic has no memory; let it see more with `input`
                        fieldPath: .model.memory
                    ppo:
                      description: Trains the player with proximal policy optimisation. A sample is one
                        of its decisions.
                      properties:
                        learningRate:
                          exclusiveMinimum: true
                          type: number
                          description: 'Adam''s step size. Default: 0.002 where several seats take turns.
                            Otherwise 0.0005, or up to 0.002 for hidden layers narrower than 256.'
                          minimum: 0
                        learningRateSchedule:
                          description: 'A schedule for the learning rate. Default: none if `learningRate`
                            is given. Otherwise, in a game with a winner, the rate falls to 15% by `stop.steps`.'
                          properties:
                            to:
                              description: The final value.
                              minimum: 0
                              type: number
                            steps:
                              description: The player's own steps until the final value, whatever `stop`
                                says. A reset restarts them.
                              maximum: 9007199254740991
                              minimum: 1
                              type: integer
                              format: int64
                            shape:
                              description: '`linear` changes the value by equal amounts, and `geometric`
                                by equal factors. Default: `linear`.'
                              enum: *id007
                              type: string
                          required: *id008
                          type: object
                          x-kubernetes-validations: *id009
                        epochs:
                          maximum: 100
                          minimum: 1
                          type: integer
                          description: 'The passes over each batch. Default: 4 at first, and fewer as
                            the player''s samples grow.'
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
                          description: 'The discount factor between one decision of a seat and its next.
                            Default: `0.99`.'
                          maximum: 1
                          minimum: 0
                          type: number
                        gaeLambda:
                          maximum: 1
                          minimum: 0
                          type: number
                          description: 'The lambda of generalised advantage estimation (GAE). Default:
                            0.8 where several seats take turns, and otherwise 0.95.'
                        clip:
                          description: 'How far the probability ratio may move from 1 before it is clipped.
                            Default: `0.2`.'
                          exclusiveMinimum: true
                          type: number
                          minimum: 0
                        entropy:
                          minimum: 0
                          type: number
                          description: 'The weight of the entropy bonus. Default: it adapts, to keep the
                            policy from becoming deterministic too soon, but it is 0.1 with `entropySchedule`
                            or if a population tunes it.'
                        entropySchedule:
                          description: A schedule that moves a setting from its initial value to a final
                            one, where it stays.
                          properties:
                            to:
                              description: The final value.
                              minimum: 0
                              type: number
                            steps:
                              description: The player's own steps until the final value, whatever `stop`
                                says. A reset restarts them.
                              maximum: 9007199254740991
                              minimum: 1
                              type: integer
                              format: int64
                            shape:
                              description: '`linear` changes the value by equal amounts, and `geometric`
                                by equal factors. Default: `linear`.'
                              enum: *id007
                              type: string
                          required: *id008
                          type: object
                          x-kubernetes-validations: *id009
                        magnet:
                          description: 'A KL penalty toward a slowly moving copy of the policy, which
                            keeps self-play from cycling. Default: none, but `{weight: 0.3, rate: 0.02}`
                            in a competitive game that declares hidden information, unless `entropy` or
                            its schedule is given.'
                          properties:
                            weight:
                              description: 'The weight of the KL divergence in the loss. Default: `0.3`.'
                              exclusiveMinimum: true
                              type: number
                              minimum: 0
                            rate:
                              description: 'How far the copy''s weights move toward the policy''s in each
                                update. At 0 it is fixed. Default: `0.01`.'
                              maximum: 1
                              minimum: 0
                              type: number
                          type: object
                        valueWeight:
                          description: 'The weight of the value loss. Default: `0.5`.'
                          minimum: 0
                          type: number
                        maxGradNorm:
                          description: 'A gradient with a larger norm is scaled down to this norm. Default:
                            `1.0`.'
                          exclusiveMinimum: true
                          type: number
                          minimum: 0
                        maxLag:
                          description: 'A sample is dropped if the weights that played it are more than
                            this many updates old. Default: `8`.'
                          maximum: 10000
                          minimum: 0
                          type: integer
                          format: int64
                        sequenceLength:
                          description: 'For a model with memory: the most decisions that a gradient is
                            propagated back through. Default: `16`.'
                          maximum: 1024
                          minimum: 1
                          type: integer
                          format: int64
                        precision:
                          description: 'The precision of the network in training. `auto` uses bfloat16
                            for large batches of a built-in model with discrete actions, on hardware that
                            has instructions for it. `bfloat16` forces it on the learner. Weights, losses
                            and frozen players always use float32. Default: `auto`.'
                          enum:
                          - auto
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
                      description: Trains the player with the evolution strategy CMA-ES instead of PPO.
                        It needs no gradient, so sparse rewards do not harm it, but it suits only small
                        networks.
                      properties:
                        sigma:
                          exclusiveMinimum: true
                          type: number
                          description: 'The initial standard deviation of every weight. Default: 1, or
                            0.02 from trained weights.'
                          minimum: 0
                        populationSize:
                          description: 'The number of candidates (sets of weights) in one generation.
                            Default: `64`.'
                          maximum: 100000
                          minimum: 4
                          type: integer
                          format: int64
                        matches:
                          description: 'The matches that each candidate plays, rounded up so that it plays
                            each side equally often. A candidate''s score is its mean return. Default:
                            `1`.'
                          maximum: 10000
                          minimum: 1
                          type: integer
                          format: int64
                        covariance:
                          enum:
                          - full
                          - diagonal
                          type: string
                          description: 'The covariance matrix''s form. Default: `full` for up to 1,000
                            weights, else `diagonal`.'
                      type: object
                    alphazero:
                      description: 'Trains the player with Gumbel AlphaZero: it plays by tree search,
                        and its network learns the policies and values that the search finds. The game
                        must be turn-based, and hide nothing.'
                      properties:
                        simulations:
                          description: 'The simulations for each move, in training and wherever the player
                            has a game to search. Default: `16`.'
                          maximum: 100000
                          minimum: 2
                          type: integer
                          format: int64
                        learningRate:
                          description: 'Adam''s first step size. It falls as the player''s samples grow.
                            A layer with more than 320 inputs for each unit gets a proportionally smaller
                            one. Default: `0.002`.'
                          exclusiveMinimum: true
                          type: number
                          minimum: 0
                        minibatchSize:
                          description: 'The samples in one gradient step. Default: `256`.'
                          maximum: 1048576
                          minimum: 1
                          type: integer
                          format: int64
                        bufferSize:
                          description: 'The most samples in the replay buffer, which also holds at most
                            1 GiB. Training draws from the newest third of all samples so far, as far
                            as they fit. Default: `500000`.'
                          maximum: 1073741824
                          minimum: 16
                          type: integer
                          format: int64
                        replayRatio:
                          description: 'How often a sample is trained on, on average. Default: `4`.'
                          exclusiveMinimum: true
                          maximum: 1000
                          type: number
                          minimum: 0
                        valueWeight:
                          description: 'The weight of the value loss. Default: `1`.'
                          minimum: 0
                          type: number
                        valueLambda:
                          description: 'The lambda of the value''s target: 0 gives the search''s value,
                            and 1 the match''s return. Default: `0.8`.'
                          maximum: 1
                          minimum: 0
                          type: number
                        randomMoves:
                          description: 'A match of self-play starts with up to this many random moves,
                            so that training sees many openings. A game without winners has none. Default:
                            `8`.'
                          maximum: 10000
                          minimum: 0
                          type: integer
                          format: int64
                        precision:
                          description: 'The precision of the network in training, as in `ppo`. Default:
                            `auto`.'
                          enum:
                          - auto
                          - float32
                          type: string
                      type: object
                    dqn:
                      description: Trains the player with deep Q-learning, for discrete actions. It needs
                        fewer steps of the game than PPO, and more computation for each. Outside training,
                        it takes its best action.
                      properties:
                        learningRate:
                          description: 'Adam''s step size. Default: `0.001`.'
                          exclusiveMinimum: true
                          type: number
                          minimum: 0
                        discount:
                          description: 'The discount factor between one decision of a seat and its next.
                            Default: `0.99`.'
                          maximum: 1
                          minimum: 0
                          type: number
                        minibatchSize:
                          description: 'The samples in one gradient step. Default: `128`.'
                          maximum: 1048576
                          minimum: 1
                          type: integer
                          format: int64
                        replayRatio:
                          description: 'How often a sample is trained on, on average. With the defaults,
                            there is one gradient step for every four samples. Default: `32`.'
                          exclusiveMinimum: true
                          maximum: 100000
                          type: number
                          minimum: 0
                        bufferSize:
                          maximum: 4294967296
                          minimum: 16
                          type: integer
                          description: 'The most samples in the replay buffer of each network. Default:
                            1,000,000, or as many as fit in 1 GiB.'
                          format: int64
                        warmUpSamples:
                          description: 'The samples that are collected before the first gradient step.
                            Default: `1000`.'
                          maximum: 4294967296
                          minimum: 1
                          type: integer
                          format: int64
                        targetRate:
                          description: 'How far the target network moves toward the trained one with each
                            gradient step. Default: `0.01`.'
                          exclusiveMinimum: true
                          maximum: 1
                          type: number
                          minimum: 0
                        returnSteps:
                          description: 'The n of n-step returns: the most decisions whose rewards a target
                            sums. A return ends early at a random action. Default: `3`.'
                          maximum: 100
                          minimum: 1
                          type: integer
                          format: int64
                        epsilon:
                          maximum: 1
                          minimum: 0
                          type: number
                          description: 'The chance of a random action in training. Default: each seat
                            draws its own for each match, between 0.01 and 0.5.'
                        priorityExponent:
                          description: 'A sample is replayed in proportion to its last error to this power.
                            0 replays uniformly. Default: `0.5`.'
                          maximum: 1
                          minimum: 0
                          type: number
                      type: object
                    sac:
                      description: Trains the player with soft actor-critic, for continuous actions with
                        bounds. It needs fewer steps of the game than PPO, and more computation for each.
                        Outside training, it adds no noise to its actions.
                      properties:
                        learningRate:
                          description: 'Adam''s step size. Default: `0.001`.'
                          exclusiveMinimum: true
                          type: number
                          minimum: 0
                        discount:
                          description: 'The discount factor between one decision of a seat and its next.
                            Default: `0.99`.'
                          maximum: 1
                          minimum: 0
                          type: number
                        minibatchSize:
                          description: 'The samples in one gradient step. Default: `256`.'
                          maximum: 1048576
                          minimum: 1
                          type: integer
                          format: int64
                        replayRatio:
                          description: 'How often a sample is trained on, on average. With the defaults,
                            there is one gradient step for every two samples. Default: `128`.'
                          exclusiveMinimum: true
                          maximum: 100000
                          type: number
                          minimum: 0
                        bufferSize:
                          maximum: 4294967296
                          minimum: 16
                          type: integer
                          description: 'The most samples in the replay buffer of each network. Default:
                            1,000,000, or as many as fit in 1 GiB.'
                          format: int64
                        warmUpSamples:
                          description: 'The samples that are collected before the first gradient step.
                            Default: `1000`.'
                          maximum: 4294967296
                          minimum: 1
                          type: integer
                          format: int64
                        targetRate:
                          description: 'How far the target network moves toward the trained one with each
                            gradient step. Default: `0.01`.'
                          exclusiveMinimum: true
                          maximum: 1
                          type: number
                          minimum: 0
                        targetEntropy:
                          description: 'The entropy that the temperature steers the policy toward, in
                            nats for each element of the action, when its bounds are scaled to -1 and
                            1. Default: `-1`.'
                          exclusiveMaximum: true
                          type: number
                          maximum: 0.69
                      type: object
                    algorithm:
                      description: Trains the player with an algorithm of your own instead of PPO.
                      properties:
                        name:
                          description: '`python:MODULE:CLASS`, where the class is a `kubeleague.Algorithm`.'
                          maxLength: 253
                          minLength: 1
                          type: string
                        params:
                          description: Keyword arguments for the class. A population can tune the numeric
                            ones.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - rule: '!(!self.name.startsWith(''python:''))'
                        message: give python:MODULE:CLASS
                        fieldPath: .name
                    imitation:
                      description: 'Trains the player to copy recorded play or a teacher. The result is
                        its *clone*. If the player also has an algorithm, such as `ppo: {}`, that algorithm
                        continues from the clone.'
                      properties:
                        data:
                          maxLength: 1024
                          minLength: 1
                          type: string
                          description: 'Recorded play: an `.npz` file, a replay''s `.json` file, a folder
                            or a pattern of such files, or `minari:ID`. A path is relative to the manifest,
                            or is a bucket''s URL.'
                        teacher:
                          maxLength: 253
                          minLength: 1
                          type: string
                          description: 'Instead of `data`: the player to copy, in the positions that the
                            learner itself reaches. It is a script such as `mcts:100`, a frozen player
                            from `players`, or a snapshot.'
                        samples:
                          maximum: 9007199254740991
                          minimum: 1
                          type: integer
                          description: 'When cloning ends: after this many rows of the data, which is
                            repeated as often as needed, or this many of the teacher''s decisions. Default:
                            1,000,000 rows but at least the whole data once, or 100,000 decisions.'
                          format: int64
                        players:
                          items:
                            maxLength: 253
                            minLength: 1
                            type: string
                          maxItems: 64
                          minItems: 1
                          type: array
                          description: 'For replay files: the players whose moves are copied, such as
                            `human`. Default: all.'
                        heldOut:
                          description: 'The share of the matches that is not trained on, to measure the
                            clone. Default: `0.1`.'
                          maximum: 0.5
                          minimum: 0
                          type: number
                        learningRate:
                          description: 'Adam''s step size. It falls to 0 by the end of cloning. Default:
                            `0.002`.'
                          exclusiveMinimum: true
                          type: number
                          minimum: 0
                        minibatchSize:
                          description: 'The samples in one gradient step. Default: `256`.'
                          maximum: 1048576
                          minimum: 1
                          type: integer
                          format: int64
                        klWeight:
                          description: 'For `ppo`: the first weight of the KL divergence from the clone,
                            in PPO''s loss. Default: `0.2`.'
                          minimum: 0
                          type: number
                        klSteps:
                          description: 'For `ppo`: the player''s steps over which that weight falls to
                            0. A reset restarts them. Default: `1000000`.'
                          maximum: 9007199254740991
                          minimum: 1
                          type: integer
                          format: int64
                        secretName:
                          maxLength: 253
                          minLength: 1
                          type: string
                          description: 'On a cluster: a Secret with the keys of the data''s bucket, as
                            in `spec.store`.'
                        claimName:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          type: string
                          description: 'On a cluster: a PersistentVolumeClaim that holds the data. `data`
                            is then a path on it.'
                      type: object
                      x-kubernetes-validations:
                      - rule: '!(![has(self.data), has(self.teacher)].exists_one(given, given))'
                        message: give one of data and teacher
                      - rule: '!(has(self.teacher) && has(self.players))'
                        message: this goes with `data`, and not with a teacher
                        fieldPath: .players
                      - rule: '!(has(self.teacher) && has(self.secretName))'
                        message: this goes with `data`, and not with a teacher
                        fieldPath: .secretName
                      - rule: '!(has(self.teacher) && has(self.claimName))'
                        message: this goes with `data`, and not with a teacher
                        fieldPath: .claimName
                    opponents:
                      description: How the opponents of the player's training matches are chosen.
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
                          description: 'The strategy that draws opponents. Default: the matchmaking of
                            the player''s `role`.'
                        weighting:
                          enum:
                          - squared
                          - variance
                          - capped
                          - linear
                          type: string
                          description: 'How prioritised fictitious self-play (PFSP) weights an opponent
                            against which the win rate is x: `squared` (1-x)^2, `variance` x(1-x), `capped`
                            min(0.5, 1-x) or `linear` 1-x. Default: `capped` for a league exploiter, and
                            otherwise `squared`.'
                        selfPlay:
                          maximum: 1
                          minimum: 0
                          type: number
                          description: 'The share of matches against the newest weights. Default: 0.35
                            for the role `main` with no `strategy`, or 0.85 under `alphazero`. It is 0.5
                            for `window`, 0.8 for `quality`, and otherwise 0.'
                        checks:
                          description: 'For the role `main`: the share of matches kept for strong exploiters
                            and forgotten snapshots, which expose the player''s weaknesses. Default: `0.15`.'
                          maximum: 1
                          minimum: 0
                          type: number
                        tooStrong:
                          maximum: 1
                          minimum: 0
                          type: number
                          description: 'At this win rate or less against a live main player, its snapshots
                            are played instead. Below it, a main exploiter''s snapshot counts as strong
                            for `checks`. Default: 0.1 for a main exploiter, otherwise 0.3.'
                        forgotten:
                          description: 'For the role `main`: below this win rate, `checks` counts an old
                            snapshot as forgotten. Default: `0.7`.'
                          maximum: 1
                          minimum: 0
                          type: number
                        window:
                          description: 'For the `window` strategy: how many of the newest snapshots it
                            draws from. Default: `10`.'
                          maximum: 100000
                          minimum: 1
                          type: integer
                          format: int64
                        qualityStep:
                          description: 'For the `quality` strategy: how much a win against a snapshot
                            lowers its quality. Default: `0.01`.'
                          exclusiveMinimum: true
                          type: number
                          minimum: 0
                        fixed:
                          items:
                            description: One opponent of the `fixed` strategy.
                            properties:
                              name:
                                description: The name of a listed player or a snapshot. A snapshot is
                                  skipped until it has been taken.
                                maxLength: 60
                                pattern: ^[A-Za-z][A-Za-z0-9_-]*(@[1-9][0-9]*)?$
                                type: string
                              probability:
                                description: 'The chance of drawing this opponent. The chances are scaled
                                  to add up to 1. Default: `1`.'
                                exclusiveMinimum: true
                                type: number
                                minimum: 0
                            required:
                            - name
                            type: object
                          maxItems: 64
                          minItems: 1
                          type: array
                          description: 'For the `fixed` strategy: the opponents to draw from.'
                          x-kubernetes-list-map-keys:
                          - name
                          x-kubernetes-list-type: map
                        ladder:
                          description: 'For the `ladder` strategy: one opponent at a time, until an evaluation
                            shows it is beaten.'
                          properties:
                            rungs:
                              description: 'The opponents in order: scripted or imported `players`. The
                                player''s own snapshots follow.'
                              items:
                                maxLength: 253
                                minLength: 1
                                type: string
                              maxItems: 64
                              minItems: 1
                              type: array
                            winRate:
                              description: 'The share of decided matches that beats a rung. Draws and
                                timeouts are left out. Default: `0.8`.'
                              maximum: 1
                              minimum: 0
                              type: number
                            minMatches:
                              description: 'The minimum number of decided matches from which `winRate`
                                is measured. Default: `20`.'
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
                      description: 'When a snapshot (a frozen copy of the player) joins the pool. One
                        is also taken when training ends. Default: `minSteps: 250000`, with growing intervals
                        after 50M steps.'
                      properties:
                        everySteps:
                          maximum: 9007199254740991
                          minimum: 1
                          type: integer
                          description: 'The player''s own steps between snapshots. With `winRate`, this
                            is the longest interval. Default: twice `minSteps`.'
                          format: int64
                        winRate:
                          maximum: 1
                          minimum: 0
                          type: number
                          description: 'A snapshot is taken once the player''s win rate passes this against
                            every opponent that its role or strategy must beat. Default: 0.7 if `minSteps`
                            is given.'
                        minSteps:
                          maximum: 9007199254740991
                          minimum: 1
                          type: integer
                          description: The minimum of the player's own steps between two snapshots that
                            `winRate` triggers.
                          format: int64
                        minMatches:
                          description: 'The minimum number of matches against an opponent before its win
                            rate counts. Default: `50`.'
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
                      description: Whether the player restarts from other weights after a snapshot, to
                        find another strategy.
                      properties:
                        probability:
                          maximum: 1
                          minimum: 0
                          type: number
                          description: 'The chance of a reset after each snapshot. Default: 1 for a main
                            exploiter, 0.25 for a league exploiter and 0 for a main player.'
                        to:
                          enum:
                          - start
                          - earlier
                          - main
                          type: string
                          description: 'The weights to restart from: the player''s initial weights, one
                            of its earlier snapshots, or a main player''s newest. Default: `start` if
                            the player has a `checkpoint` or starts from a clone, and otherwise the first
                            of `earlier`, `main` and `start` that is available.'
                        minWinRate:
                          description: 'An `earlier` snapshot must score at least this against the main
                            players. Default: `0.2`.'
                          maximum: 1
                          minimum: 0
                          type: number
                        maxWinRate:
                          description: 'An `earlier` snapshot must score at most this against the main
                            players. Default: `0.5`.'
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
                      || (has(self.role) || has(self.critic) || has(self.ppo) || has(self.cmaes) || has(self.alphazero)
                      || has(self.dqn) || has(self.sac) || has(self.algorithm) || has(self.imitation)
                      || has(self.opponents) || has(self.snapshot) || has(self.reset)))))'
                    message: a learning player moves, so it cannot be an anchor
                    fieldPath: .anchor
                  - rule: '!(has(self.scripted) && (has(self.checkpoint) || has(self.model) || has(self.networks)
                      || has(self.role) || has(self.critic) || has(self.ppo) || has(self.cmaes) || has(self.alphazero)
                      || has(self.dqn) || has(self.sac) || has(self.algorithm) || has(self.imitation)
                      || has(self.opponents) || has(self.snapshot) || has(self.reset)))'
                    message: a scripted player has no weights and does not learn; remove those fields
                    fieldPath: .scripted
                  - rule: '!(has(self.cmaes) && (has(self.ppo)))'
                    message: give only one of ppo, cmaes, alphazero, dqn, sac and algorithm
                    fieldPath: .cmaes
                  - rule: '!(has(self.cmaes) && has(self.model) && has(self.model.memory))'
                    message: it cannot train a model with memory; remove model.memory, or use ppo
                    fieldPath: .cmaes
                  - rule: '!(has(self.cmaes) && has(self.critic))'
                    message: cmaes has no use for it; use ppo
                    fieldPath: .critic
                  - rule: '!(has(self.alphazero) && (has(self.ppo) || has(self.cmaes)))'
                    message: give only one of ppo, cmaes, alphazero, dqn, sac and algorithm
                    fieldPath: .alphazero
                  - rule: '!(has(self.alphazero) && has(self.model) && has(self.model.memory))'
                    message: it cannot train a model with memory; remove model.memory, or use ppo
                    fieldPath: .alphazero
                  - rule: '!(has(self.alphazero) && has(self.critic))'
                    message: alphazero has no use for it; use ppo
                    fieldPath: .critic
                  - rule: '!(has(self.dqn) && (has(self.ppo) || has(self.cmaes) || has(self.alphazero)))'
                    message: give only one of ppo, cmaes, alphazero, dqn, sac and algorithm
                    fieldPath: .dqn
                  - rule: '!(has(self.dqn) && has(self.model) && has(self.model.memory))'
                    message: it cannot train a model with memory; remove model.memory, or use ppo
                    fieldPath: .dqn
                  - rule: '!(has(self.dqn) && has(self.critic))'
                    message: dqn has no use for it; use ppo
                    fieldPath: .critic
                  - rule: '!(has(self.sac) && (has(self.ppo) || has(self.cmaes) || has(self.alphazero)
                      || has(self.dqn)))'
                    message: give only one of ppo, cmaes, alphazero, dqn, sac and algorithm
                    fieldPath: .sac
                  - rule: '!(has(self.sac) && has(self.model) && has(self.model.memory))'
                    message: it cannot train a model with memory; remove model.memory, or use ppo
                    fieldPath: .sac
                  - rule: '!(has(self.sac) && has(self.critic))'
                    message: sac has no use for it; use ppo
                    fieldPath: .critic
                  - rule: '!(has(self.algorithm) && (has(self.ppo) || has(self.cmaes) || has(self.alphazero)
                      || has(self.dqn) || has(self.sac)))'
                    message: give only one of ppo, cmaes, alphazero, dqn, sac and algorithm
                    fieldPath: .algorithm
                  - rule: '!(has(self.algorithm) && has(self.critic))'
                    message: algorithm has no use for it; use ppo
                    fieldPath: .critic
                  - rule: '!(has(self.imitation) && has(self.model) && has(self.model.memory))'
                    message: it cannot train a model with memory; remove model.memory, or use ppo
                    fieldPath: .imitation
                  - rule: '!(has(self.imitation) && !(has(self.ppo) || has(self.cmaes) || has(self.alphazero)
                      || has(self.dqn) || has(self.sac) || has(self.algorithm)) && has(self.critic))'
                    message: imitation has no use for it; use ppo
                    fieldPath: .critic
                  - rule: '!((has(self.opponents) && has(self.opponents.strategy) && self.opponents.strategy
                      == ''self'') && has(self.snapshot) && has(self.snapshot.winRate))'
                    message: under `self` there is nobody to beat
                    fieldPath: .snapshot.winRate
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              curriculum:
                description: 'Other versions of the game to train on: `stages` in order, or a set of `tasks`.
                  Evaluations and ratings still use the game as `game` describes it.'
                properties:
                  stages:
                    items:
                      description: A version of the game that a player trains on until it is good enough.
                      properties:
                        name:
                          description: The name under which its results are shown.
                          maxLength: 100
                          minLength: 1
                          type: string
                        params:
                          description: Overrides of `game.params` and `game.drawnParams`. They may not
                            change seats or spaces.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        until:
                          description: 'When a player moves on to the next stage: at the first of these
                            conditions that is met. A result counts only if the whole of its 95% interval
                            reaches the value.'
                          properties:
                            steps:
                              maximum: 9007199254740991
                              minimum: 1
                              type: integer
                              description: The player's own steps since it entered the stage.
                              format: int64
                            winRate:
                              exclusiveMaximum: true
                              exclusiveMinimum: true
                              type: number
                              description: Its score against other players in its recent training matches
                                of this stage.
                              minimum: 0
                              maximum: 1
                            meanReturn:
                              type: number
                              description: Its mean return in its recent training matches of this stage.
                            rating:
                              type: number
                              description: The rating of its newest snapshot.
                          type: object
                          x-kubernetes-validations:
                          - rule: '!(!(has(self.steps) || has(self.winRate) || has(self.meanReturn) ||
                              has(self.rating)))'
                            message: give steps, winRate, meanReturn or rating
                      required:
                      - name
                      type: object
                    maxItems: 64
                    minItems: 1
                    type: array
                    description: The stages, the easiest first. Each but the last needs `until`.
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  earlierShare:
                    maximum: 1
                    minimum: 0
                    type: number
                    description: 'With `stages`: the share of a player''s matches on the stages that it
                      has passed, so that it does not forget them. Default: 0.2.'
                  tasks:
                    items:
                      description: A version of the game to train on.
                      properties:
                        name:
                          description: The name under which its results are shown.
                          maxLength: 100
                          minLength: 1
                          type: string
                        params:
                          description: Overrides of `game.params` and `game.drawnParams`. They may not
                            change seats or spaces.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - name
                      type: object
                    maxItems: 4096
                    minItems: 1
                    type: array
                    description: The tasks, from which one is drawn for each match.
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  tasksFile:
                    maxLength: 253
                    minLength: 1
                    type: string
                    description: 'A YAML or JSON file that holds the list of tasks: a path relative to
                      the manifest, or a key of `code.configMap`.'
                  weighting:
                    enum:
                    - uniform
                    - progress
                    type: string
                    description: 'With tasks: whether they are all equally likely, or are drawn more often
                      where the player''s returns are changing fastest. Default: `uniform`.'
                  window:
                    maximum: 1000000
                    minimum: 10
                    type: integer
                    description: 'About this many of a player''s latest matches give its results in a
                      stage or a task. A stage needs that many before they count. Default: 200 for stages,
                      and 40 for tasks.'
                    format: int64
                type: object
                x-kubernetes-validations:
                - rule: '!(![has(self.stages), has(self.tasks), has(self.tasksFile)].exists_one(given,
                    given))'
                  message: give one of stages, tasks and tasksFile
                - rule: '!(has(self.stages) && has(self.weighting))'
                  message: this needs tasks or tasksFile
                  fieldPath: .weighting
                - rule: '!(!has(self.stages) && has(self.earlierShare))'
                  message: this needs stages
                  fieldPath: .earlierShare
                - rule: '!((has(self.stages) && self.stages .filter(s, !has(s.until)).size() != 1))'
                  message: every stage but the last needs `until`, and the last has none
                  fieldPath: .stages
              fork:
                description: Starts the league as a copy of another, which is left as it is. The game
                  may have more observation features and more actions than that league's.
                properties:
                  store:
                    description: 'The other league''s store: a folder relative to the manifest, a bucket
                      URL or `league/NAME`. It is read only at the first start.'
                    maxLength: 1024
                    minLength: 1
                    type: string
                  secretName:
                    maxLength: 253
                    minLength: 1
                    type: string
                    description: 'On a cluster: a Secret with the bucket''s keys, as in `spec.store`.
                      Default: the league''s.'
                required:
                - store
                type: object
                x-kubernetes-validations:
                - rule: '!(has(self.secretName) && !self.store.contains(''://''))'
                  message: a Secret is for a bucket's URL
                  fieldPath: .secretName
              pool:
                description: 'The pool: the frozen players that can be drawn as opponents.'
                properties:
                  maxSize:
                    maximum: 9007199254740991
                    minimum: 1
                    type: integer
                    description: 'Above this size, the least useful snapshots are retired from the pool.
                      Default: no limit.'
                    format: int64
                  pinned:
                    description: Snapshots that are never retired. A retired one returns to the pool if
                      it has its weights.
                    items:
                      maxLength: 60
                      pattern: ^[A-Za-z][A-Za-z0-9_-]*(@[1-9][0-9]*)?$
                      type: string
                    maxItems: 1024
                    type: array
                  retired:
                    description: Snapshots to retire, whatever the pool's size.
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
                    description: 'The factor by which a learning player''s results against an opponent
                      decay in each match. Default: `0.99`.'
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
                description: Population-based training. Whenever every member has a new score, each weak
                  member copies a strong member's weights, optimiser and listed settings, and then perturbs
                  those settings.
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
                      the players with the role `main`, except those that use CMA-ES.'
                  settings:
                    description: The settings to tune. A member starts with the values in its own algorithm's
                      section.
                    items:
                      description: An algorithm setting that population-based training copies between
                        members and perturbs.
                      properties:
                        name:
                          description: 'The setting''s name. For PPO: `learningRate`, `entropy`, `clip`,
                            `valueWeight`, `maxGradNorm`, `discount` or `gaeLambda`. For `dqn` and `sac`:
                            `learningRate`, `discount`, `replayRatio`, `targetRate`, or an `epsilon` that
                            is given. For `alphazero`: `learningRate`, `valueWeight`, `valueLambda` or
                            `replayRatio`. For an algorithm of your own: a number in its `params`.'
                          maxLength: 253
                          minLength: 1
                          type: string
                        low:
                          exclusiveMinimum: true
                          type: number
                          description: The setting's lower bound.
                          minimum: 0
                        high:
                          exclusiveMinimum: true
                          type: number
                          description: The setting's upper bound.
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
                    description: 'What scores a member: its last evaluation, or its newest snapshot''s
                      rating. Default: `evaluation`.'
                    enum:
                    - evaluation
                    - rating
                    type: string
                  share:
                    description: 'The share of members that count as weak, and also as strong: rounded,
                      and at least one. Default: `0.3`.'
                    exclusiveMinimum: true
                    maximum: 0.5
                    type: number
                    minimum: 0
                  probability:
                    description: 'The chance that a copied setting is perturbed: multiplied or divided
                      by a random factor. Default: `0.15`.'
                    maximum: 1
                    minimum: 0
                    type: number
                  minFactor:
                    description: 'The smallest factor by which a setting is perturbed. Default: `1.1`.'
                    minimum: 1
                    type: number
                  maxFactor:
                    description: 'The largest factor by which a setting is perturbed. Default: `1.5`.'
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
                description: Matches that measure a frozen copy of each learning player. Nobody trains
                  on them.
                properties:
                  everySteps:
                    description: 'The player''s own steps between evaluations. There is also one when
                      training ends. Default: `500000`.'
                    maximum: 9007199254740991
                    minimum: 1
                    type: integer
                    format: int64
                  matches:
                    description: 'The matches against each opponent, with sides swapped. 0 turns evaluation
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
                    description: 'The opponents: frozen players from `players`, or scripts such as `mcts:100`,
                      which do not join the pool. `NAME+search:N` is a frozen player with search. Default:
                      the anchor.'
                  greedy:
                    description: 'Whether the player takes its most likely action instead of sampling
                      one. Default: `false`.'
                    type: boolean
                  params:
                    description: Overrides of `game.params` for these matches. They may not change the
                      seats or spaces.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              ratings:
                description: The matches between frozen players from which their ratings are computed.
                properties:
                  share:
                    description: 'The number of rating matches per training match. The playoff, which
                      picks the best player at the end, plays up to twice as many. Default: `0.02`.'
                    maximum: 1
                    minimum: 0
                    type: number
                  minMatches:
                    description: 'The rating matches that every frozen player must have played before
                      the league ends. Default: `100`.'
                    maximum: 1000000
                    minimum: 1
                    type: integer
                    format: int64
                type: object
              stop:
                description: 'When training ends: at the first condition that is met. With none, it runs
                  until stopped.'
                properties:
                  steps:
                    maximum: 9007199254740991
                    minimum: 1
                    type: integer
                    description: Stop after this many training steps. In a turn-based game, every seat's
                      move is a step.
                    format: int64
                  matches:
                    maximum: 9007199254740991
                    minimum: 1
                    type: integer
                    description: Stop after this many finished training matches.
                    format: int64
                  seconds:
                    exclusiveMinimum: true
                    type: number
                    description: Stop after this much training time, summed over all runs.
                    minimum: 0
                  poolSize:
                    maximum: 9007199254740991
                    minimum: 1
                    type: integer
                    description: Stop when the pool holds this many frozen players, counting snapshots
                      and listed players.
                    format: int64
                  winRate:
                    maximum: 1
                    minimum: 0
                    type: number
                    description: Stop when the first learning player scores this against every opponent
                      of one evaluation.
                  meanReturn:
                    type: number
                    description: Stop when the first learning player reaches this mean return in one evaluation.
                type: object
              learners:
                description: 'The learners: the pods that update the players'' weights.'
                properties:
                  image:
                    maxLength: 512
                    pattern: ^\S+$
                    type: string
                    description: 'The image of these pods. Default: `spec.image`.'
                  resources:
                    description: The container's resources, as in a Pod. They override the role's default
                      requests.
                    properties:
                      requests:
                        description: The resources that the scheduler reserves for the container.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      limits:
                        description: The most resources that the container may use. A learner or an actor
                          uses a GPU that is listed here, such as `nvidia.com/gpu` or `nvidia.com/mig-1g.10gb`.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      claims:
                        description: The container's resource claims. A learner or an actor with one expects
                          it to be a GPU.
                        items:
                          description: A device from dynamic resource allocation, as in a container's
                            `resources.claims`.
                          properties:
                            name:
                              description: The name of an entry of `podTemplate.spec.resourceClaims`.
                              maxLength: 253
                              minLength: 1
                              type: string
                            request:
                              maxLength: 253
                              minLength: 1
                              type: string
                              description: 'One request of that claim. Default: all of them.'
                          required: *id001
                          type: object
                        maxItems: 16
                        type: array
                    type: object
                  podTemplate:
                    description: 'Fields merged into each pod: tolerations, selectors, volumes, sidecars,
                      a service account.'
                    properties:
                      metadata:
                        description: Labels and annotations to add to each pod. A pod's name cannot be
                          set.
                        properties:
                          labels:
                            additionalProperties:
                              type: string
                            description: Labels for each pod. Keys under `kubeleague.dev` are reserved.
                            maxProperties: 64
                            type: object
                          annotations:
                            additionalProperties:
                              type: string
                            description: Annotations for each pod. Keys under `kubeleague.dev` are reserved.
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
                    description: 'The most learner pods, not counting further shards. Learning players
                      are assigned to them in turn, so with 1 they all share one GPU. Default: one pod
                      for each learning player. A local run uses its core count.'
                    format: int64
                  shards:
                    description: 'The pods that train each learning player together, each on a part of
                      every batch. A local run starts as many processes, unless it is `--serial`. Default:
                      `1`.'
                    maximum: 64
                    minimum: 1
                    type: integer
                    format: int64
                  gpus:
                    description: 'The number of `nvidia.com/gpu` that each pod requests. Default: `0`.'
                    maximum: 1
                    minimum: 0
                    type: integer
                    format: int64
                  device:
                    description: 'The device to train on, also in a local run. `auto` means CUDA in a
                      pod that holds a GPU, and locally if there is one. A learner that should use CUDA
                      but cannot stops with an error. Default: `auto`.'
                    enum:
                    - auto
                    - cpu
                    - cuda
                    type: string
                  stallSeconds:
                    description: 'The timeout for a learner to build a player''s model, or to take one
                      gradient step. A learner that takes longer counts as hung and is replaced, also
                      in a local run. An algorithm of your own has this time for each minibatch, or for
                      the whole update if it uses no minibatches. Default: `300`.'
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
                || (has(p.role) || has(p.critic) || has(p.ppo) || has(p.cmaes) || has(p.alphazero) ||
                has(p.dqn) || has(p.sac) || has(p.algorithm) || has(p.imitation) || has(p.opponents) ||
                has(p.snapshot) || has(p.reset))))))'
              message: 'a league needs a learning player, such as {name: main}'
              fieldPath: .players
            - rule: '!(has(self.players) && self.players.filter(p, (has(p.anchor) && p.anchor)).size()
                > 1)'
              message: only one player can be the anchor
              fieldPath: .players
            - rule: '!(has(self.players) && !self.players.exists(p, (!has(p.scripted) && (!has(p.checkpoint)
                || (has(p.role) || has(p.critic) || has(p.ppo) || has(p.cmaes) || has(p.alphazero) ||
                has(p.dqn) || has(p.sac) || has(p.algorithm) || has(p.imitation) || has(p.opponents) ||
                has(p.snapshot) || has(p.reset)))) && !(has(p.role) && p.role != ''main'')) && self.players.exists(p,
                (has(p.role) && p.role == ''mainExploiter'')))'
              message: there is no main player to exploit
              fieldPath: .players
            - rule: '!(has(self.players) && has(self.evaluation) && has(self.evaluation.opponents) &&
                self.players.exists(p, (!has(p.scripted) && (!has(p.checkpoint) || (has(p.role) || has(p.critic)
                || has(p.ppo) || has(p.cmaes) || has(p.alphazero) || has(p.dqn) || has(p.sac) || has(p.algorithm)
                || has(p.imitation) || has(p.opponents) || has(p.snapshot) || has(p.reset)))) && p.name
                in self.evaluation.opponents))'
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
                && (!has(p.checkpoint) || (has(p.role) || has(p.critic) || has(p.ppo) || has(p.cmaes)
                || has(p.alphazero) || has(p.dqn) || has(p.sac) || has(p.algorithm) || has(p.imitation)
                || has(p.opponents) || has(p.snapshot) || has(p.reset)))) && !has(p.cmaes)).size() < 2))'
              message: it needs at least two learning players with another algorithm than CMA-ES
              fieldPath: .population
            - rule: '!(has(self.population) && !(has(self.players) && self.players .exists(p, (has(p.algorithm)
                || has(p.alphazero) || has(p.dqn) || has(p.sac)))) && self.population.settings.exists(s,
                !(s.name in [''learningRate'', ''entropy'', ''clip'', ''valueWeight'', ''maxGradNorm'',
                ''discount'', ''gaeLambda''])))'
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
            - rule: '!((has(self.learners) && has(self.learners.shards) && self.learners.shards > 1) &&
                has(self.players) && self.players.exists(p, has(p.cmaes)))'
              message: cmaes has no gradients to share; leave shards at 1, and add actors instead
              fieldPath: .learners.shards
          status:
            description: The state of a League or a Tournament, as the operator last saw it.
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
              appliedGeneration:
                type: integer
                description: The generation of the resource that the coordinator runs.
                format: int64
              epoch:
                description: An epoch is one coordinator pod's life. Each has its own pods and resumes
                  from the store.
                properties:
                  number:
                    description: The epoch's number, counted from 1.
                    type: integer
                    format: int64
                  spec:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: The last accepted spec, from which the operator reconciles.
                  fallback:
                    description: The state to roll back to if an edit fails. It is kept until the edited
                      spec has trained.
                    properties:
                      spec:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: The spec before the edit. Absent if that spec had failed, or had
                          never trained.
                      store:
                        description: The store that a coordinator has opened. Every later coordinator
                          must find the same one.
                        properties:
                          location:
                            description: The store's volume claim or URL.
                            type: string
                          id:
                            description: The store's id, which tells it from another store in the same
                              location.
                            type: string
                          stepsFound:
                            description: 'The steps that the store held when this resource first opened
                              it. Default: `0`.'
                            type: integer
                            format: int64
                        required: &id010
                        - location
                        type: object
                      updates:
                        description: 'The update count at the last reconcile, if the edited spec''s pods
                          were ready then. Default: `0`.'
                        type: integer
                        format: int64
                      wait:
                        description: Why the pods of an edited spec are not training yet, and since when.
                        properties:
                          reason:
                            description: The reason of the `Ready` condition.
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
                    description: An edit of the spec that did not fit the game or the store, or whose
                      pods could not train.
                    properties:
                      digest:
                        description: A digest of the edited spec.
                        type: string
                      message:
                        description: Why the edit was refused.
                        type: string
                      wasUndone:
                        description: 'Whether the edit was accepted and then rolled back. Such an edit
                          is not tried again. Default: `false`.'
                        type: boolean
                    required:
                    - digest
                    - message
                    type: object
                  store:
                    description: The store that a coordinator has opened. Every later coordinator must
                      find the same one.
                    properties:
                      location:
                        description: The store's volume claim or URL.
                        type: string
                      id:
                        description: The store's id, which tells it from another store in the same location.
                        type: string
                      stepsFound:
                        description: 'The steps that the store held when this resource first opened it.
                          Default: `0`.'
                        type: integer
                        format: int64
                    required: *id010
                    type: object
                  code:
                    type: string
                    description: A digest of the files in `code.configMap` when the epoch began.
                  learners:
                    description: The number of learner pods that the coordinator's settings need.
                    type: integer
                    format: int64
                  images:
                    additionalProperties:
                      type: string
                    description: The image of each role, fixed for the epoch.
                    type: object
                  attempt:
                    description: 'The number that ends the names of the next pods, so that no name is
                      used twice. Default: `0`.'
                    type: integer
                    format: int64
                  countedAttempts:
                    description: '`attempt` at the last failure. Crashes of pods from earlier attempts
                      are part of that one. Default: `0`.'
                    type: integer
                    format: int64
                required:
                - number
                - learners
                - images
                type: object
              failures:
                description: 'The number of pod failures since `updates` last rose. `spec.backoffLimit`
                  limits it. Default: `0`.'
                type: integer
                format: int64
              replicas:
                description: 'The number of actor pods. Default: `0`.'
                type: integer
                format: int64
              selector:
                type: string
                description: The label selector of the actor pods.
              steps:
                description: 'The steps so far. A League counts only training steps. Default: `0`.'
                type: integer
                format: int64
              matches:
                description: 'The finished matches so far. A League counts only training matches. Default:
                  `0`.'
                type: integer
                format: int64
              updates:
                description: 'The fewest updates of any learning player, or a Tournament''s matches. This
                  is the highest value so far, so work that is repeated after a fault does not raise it.
                  Default: `0`.'
                type: integer
                format: int64
              stepsPerSecond:
                description: 'The current speed. Default: `0`.'
                type: integer
                format: int64
              poolSize:
                description: 'The pool''s size, counting snapshots and listed players. A Tournament counts
                  all players. Default: `0`.'
                type: integer
                format: int64
              storeBytes:
                type: integer
                description: The space that the store takes on its volume.
                format: int64
              warnings:
                description: Problems that keep a league from learning, or a Tournament's entrant from
                  playing.
                items:
                  type: string
                type: array
              learners:
                description: The learner pods, with their shard numbers and devices. At most 256 are listed.
                items:
                  description: One learner pod.
                  properties:
                    name:
                      description: The pod's name.
                      type: string
                    players:
                      description: The players that it trains.
                      items:
                        type: string
                      type: array
                    shard:
                      description: Its number among the shards that train those players, from 0.
                      type: integer
                      format: int64
                    device:
                      description: The device that it trains on, such as `cpu` or `cuda:0 (NVIDIA H100)`.
                      type: string
                    ready:
                      description: 'Whether it has the players'' state, and takes samples from actors.
                        Default: `false`.'
                      type: boolean
                    mismatches:
                      description: 'The updates after which its weights differed from another shard''s,
                        if only by rounding. Default: `0`.'
                      type: integer
                      format: int64
                    synchronizing:
                      description: 'The share of its time spent exchanging data with other shards, or
                        waiting for them. Default: `0`.'
                      type: number
                  required:
                  - name
                  - players
                  - shard
                  - device
                  type: object
                type: array
              evaluation:
                description: The results of one evaluation of a learning player.
                properties:
                  player:
                    description: The learning player's name.
                    type: string
                  steps:
                    description: The player's own steps when its weights were frozen for these matches.
                    type: integer
                    format: int64
                  matches:
                    description: Matches played, against all opponents.
                    type: integer
                    format: int64
                  winRate:
                    type: number
                    description: The lowest score against any opponent. Absent in a game without a winner.
                  meanReturn:
                    description: The mean return over all matches.
                    type: number
                  opponents:
                    description: The results by opponent.
                    items:
                      description: The results of one evaluation against one opponent.
                      properties:
                        opponent:
                          description: The opponent's name.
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
                          description: Wins plus half the draws, as a share of the matches.
                          type: number
                        meanReturn:
                          description: The player's mean return.
                          type: number
                        distinctMatches:
                          type: integer
                          description: The number of matches that were not exact repeats of an earlier
                            one.
                          format: int64
                        variedOpeningMoves:
                          description: 'The random moves that began each match, added because the players
                            kept repeating a match. Default: `0`.'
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
              curriculum:
                description: Each learning player's stage, and its results by stage or task.
                items:
                  description: One learning player's place in the curriculum.
                  properties:
                    player:
                      description: The player's name.
                      type: string
                    stage:
                      type: string
                      description: The stage that the player is in. Absent in a curriculum of tasks.
                    results:
                      description: The results in the 20 stages or tasks with the largest shares.
                      items:
                        description: A player's recent training results in one stage or task.
                        properties:
                          name:
                            description: The name of the stage or task.
                            type: string
                          share:
                            description: The probability that the player's next match is played in it.
                            type: number
                          matches:
                            description: The matches that the player has finished in it.
                            type: integer
                            format: int64
                          meanReturn:
                            type: number
                            description: The player's recent mean return.
                          winRate:
                            type: number
                            description: The player's recent score against other players.
                        required:
                        - name
                        - share
                        - matches
                        type: object
                      type: array
                  required:
                  - player
                  - results
                  type: object
                type: array
              best:
                type: string
                description: 'In a League: the player that the name `best` refers to.'
              leaderboard:
                description: The listed players and the best and newest snapshots. In a Tournament, the
                  top 20 players.
                items:
                  description: One player's row in the leaderboard.
                  properties:
                    name:
                      description: The player's name.
                      type: string
                    kind:
                      description: The kind of player. A learning player's row shows the results of its
                        newest snapshot.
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
                      description: The sides that the player is tied to. Its results compare only within
                        those sides.
                    retired:
                      description: 'Whether the player has been retired from the pool. Default: `false`.'
                      type: boolean
                    rating:
                      type: number
                      description: The player's rating, once it has played. The anchor has 1500; 400 points
                        are 10:1 odds.
                    interval:
                      items:
                        type: number
                      type: array
                      description: The 95% interval of the rating or, in a game without a winner, of the
                        mean return.
                    mu:
                      type: number
                      description: OpenSkill's estimate of the player's skill.
                    sigma:
                      type: number
                      description: OpenSkill's uncertainty about `mu`.
                    matches:
                      description: 'The number of matches that these results are based on. Default: `0`.'
                      type: integer
                      format: int64
                    meanReturn:
                      type: number
                      description: 'In a game without a winner: the mean return, on the same seeds for
                        every player.'
                    simulations:
                      description: 'The simulations for each move, if the player searches. Default: `0`.'
                      type: integer
                      format: int64
                  required:
                  - name
                  - kind
                  type: object
                type: array
            type: object
