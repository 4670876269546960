# Written by `make generate` from trainer/kubeleague/spec. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tournaments.kubeleague.dev
spec:
  group: kubeleague.dev
  scope: Namespaced
  names:
    kind: Tournament
    listKind: TournamentList
    singular: tournament
    plural: tournaments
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
    - name: Players
      type: integer
      jsonPath: .status.poolSize
    - name: Matches
      type: integer
      jsonPath: .status.matches
    - name: Leader
      type: string
      jsonPath: .status.leaderboard[0].name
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
        description: Matches among frozen players from any source, which rate them all on one scale.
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
            description: 'A Tournament''s `spec`: the players, how they are paired and where the matches
              run.'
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
                description: 'The seed of the pairings and of every match. Default: `0`.'
                maximum: 9007199254740991
                minimum: 0
                type: integer
                format: int64
              game:
                description: The game, with the same fields as in a League. They override the fields saved
                  in the entrants' stores, and `params` does so key by key.
                properties:
                  name:
                    maxLength: 253
                    minLength: 1
                    type: string
                    description: The game's name, as in a League. It is required if no entrant is a store.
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
                              enum:
                              - linear
                              - geometric
                              type: string
                          required:
                          - to
                          - steps
                          type: object
                          x-kubernetes-validations:
                          - rule: '!(self.to == 0.0 && (has(self.shape) && self.shape == ''geometric''))'
                            message: a geometric schedule never reaches 0
                            fieldPath: .to
                      required:
                      - info
                      - weight
                      type: object
                    maxItems: 32
                    type: array
                type: object
              entrants:
                description: The sources of the players. Each entrant provides one or more players.
                items:
                  description: 'A source of one or more players: one of `store`, `weights`, `scripted`
                    and `remote`.'
                  properties:
                    name:
                      description: The player's name. The players of a store or a folder are named NAME/PLAYER.
                      maxLength: 100
                      pattern: ^[A-Za-z][A-Za-z0-9_:.-]*$
                      type: string
                    store:
                      maxLength: 1024
                      minLength: 1
                      type: string
                      description: 'A league''s store: a folder (relative to the manifest), a bucket''s
                        URL or `league/NAME`.'
                    weights:
                      maxLength: 1024
                      minLength: 1
                      type: string
                      description: A folder of `.safetensors` files, or a bucket's prefix. Each file is
                        a player.
                    players:
                      items:
                        maxLength: 253
                        minLength: 1
                        type: string
                      maxItems: 1024
                      minItems: 1
                      type: array
                      description: 'Which players to enter, with wildcards as in `main@*`. `main` and
                        `best` keep the weights that they have when first seen. Default: every frozen
                        player with weights, or every file.'
                    watch:
                      description: 'Whether to watch for new players: in a store until its league ends,
                        in a folder always. Default: `false`.'
                      type: boolean
                    secretName:
                      maxLength: 253
                      minLength: 1
                      type: string
                      description: 'A Secret with the bucket''s keys. Default: the keys of `spec.store`.'
                    model:
                      description: The model, as in a League, of weights files that KubeLeague did not
                        write.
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
                            required:
                            - filters
                            type: object
                          maxItems: 16
                          minItems: 1
                          type: array
                          description: 'For `cnn`: the layers that each 3D box goes through first. Default:
                            chosen by its size.'
                        channels:
                          enum:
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
                          enum:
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
                      x-kubernetes-validations:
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
                    scripted:
                      maxLength: 253
                      minLength: 1
                      type: string
                      description: 'A scripted player: `random`, `constant:ACTION`, `mcts:N`, `python:MODULE:CLASS`,
                        or one that the game provides.'
                    params:
                      description: Parameters for the script.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    remote:
                      description: A policy that is served over HTTP, by `kubeleague serve` or by a server
                        of your own.
                      properties:
                        url:
                          description: The server's URL, without `/act` and without a password.
                          maxLength: 1024
                          pattern: ^https?://[^\s@?#/]+(/[^\s?#]*)?$
                          type: string
                        secretName:
                          maxLength: 253
                          minLength: 1
                          type: string
                          description: A Secret whose key `token` is sent as a bearer token.
                        timeoutSeconds:
                          description: 'The timeout for each of the server''s answers. Default: `10`.'
                          exclusiveMinimum: true
                          maximum: 3600
                          type: number
                          minimum: 0
                      required:
                      - url
                      type: object
                    sides:
                      items:
                        maxLength: 253
                        minLength: 1
                        type: string
                      maxItems: 1024
                      minItems: 1
                      type: array
                      description: 'The sides that the entrant may play, with wildcards. Default: all
                        that it can play.'
                    anchor:
                      description: 'Whether this player''s rating is fixed at 1500. Default: the anchor
                        is `random` if it plays, and otherwise the mean of all players.'
                      type: boolean
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - rule: '!(![has(self.store), has(self.weights), has(self.scripted), has(self.remote)].exists_one(given,
                      given))'
                    message: give one of store, weights, scripted and remote
                  - rule: '!(has(self.players) && !(has(self.store) || has(self.weights)))'
                    message: this needs store or weights
                    fieldPath: .players
                  - rule: '!((has(self.watch) && self.watch) && !(has(self.store) || has(self.weights)))'
                    message: this needs store or weights
                    fieldPath: .watch
                  - rule: '!(has(self.secretName) && !(has(self.store) || has(self.weights)))'
                    message: this needs store or weights
                    fieldPath: .secretName
                  - rule: '!(has(self.model) && !(has(self.weights)))'
                    message: this needs weights
                    fieldPath: .model
                  - rule: '!((has(self.anchor) && self.anchor) && !(has(self.scripted) || has(self.remote)))'
                    message: this needs scripted or remote
                    fieldPath: .anchor
                maxItems: 256
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              schedule:
                description: 'How players are paired. In `roundRobin`, all pairs meet equally often. `adaptive`
                  picks the matches that most reduce the uncertainty about the ranking. Default: `roundRobin`.'
                enum:
                - roundRobin
                - adaptive
                type: string
              playersPerMatch:
                x-kubernetes-int-or-string: true
                description: 'How many players share a match''s sides: a number, or `all`. Default: up
                  to 4.'
              matchesPerPlayer:
                maximum: 9007199254740991
                minimum: 1
                type: integer
                description: 'Play pauses once every player has had this many matches. Default: no limit
                  if `stop` is given and no entrant has `watch: true`. Otherwise 400, and a round robin
                  goes on until all pairs have met.'
                format: int64
              greedy:
                description: 'Whether players take their most likely action instead of sampling one. Default:
                  `false`.'
                type: boolean
              allowCode:
                description: 'Whether the game and model modules that the entrants'' stores name may be
                  imported. Default: `false`.'
                type: boolean
              stop:
                description: 'When the tournament ends: at the first condition that is met.'
                properties:
                  matches:
                    maximum: 9007199254740991
                    minimum: 1
                    type: integer
                    description: Stop after this many matches, not counting voided ones.
                    format: int64
                  seconds:
                    exclusiveMinimum: true
                    type: number
                    description: Stop after this much time, summed over all runs.
                    minimum: 0
                type: object
            required:
            - entrants
            type: object
            x-kubernetes-validations:
            - rule: '!(self.entrants.filter(p, (has(p.anchor) && p.anchor)).size() > 1)'
              message: there can be only one anchor
              fieldPath: .entrants
            - rule: '!(!(has(self.game) && has(self.game.name)) && !self.entrants.exists(p, has(p.store)))'
              message: its name is needed, since no entrant is a store
              fieldPath: .game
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
                        required: &id003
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
                    required: *id003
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
