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
        description: Matches among frozen players from anywhere, which rate them on one scale.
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
            description: Who plays, and where.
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
                description: 'Seeds the pairings and every match. Default: `0`.'
                maximum: 9007199254740991
                minimum: 0
                type: integer
                format: int64
              game:
                description: The game, with the fields of a League's. They are laid over those of the
                  entrants' stores, and `params` key by key.
                properties:
                  name:
                    maxLength: 253
                    minLength: 1
                    type: string
                    description: Needed where no entrant is a store.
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
                type: object
              entrants:
                description: Each brings one or more players.
                items:
                  description: One or more players, from one of `store`, `weights`, `scripted` and `remote`.
                  properties:
                    name:
                      description: The player's name. Those of a store or a folder are named NAME/PLAYER.
                      maxLength: 100
                      pattern: ^[A-Za-z][A-Za-z0-9_:.-]*$
                      type: string
                    store:
                      maxLength: 1024
                      minLength: 1
                      type: string
                      description: 'A league''s store: a folder, from the manifest''s, a bucket''s URL
                        or `league/NAME`.'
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
                      description: 'Which of them, with wildcards: `main@*`. `main` and `best` are taken
                        as they are when first seen. Default: every frozen player with weights, or every
                        file.'
                    watch:
                      description: 'Whether to go on looking for new players: in a store until its league
                        has ended, and in a folder for ever. Default: `false`.'
                      type: boolean
                    secretName:
                      maxLength: 253
                      minLength: 1
                      type: string
                      description: 'A Secret with the bucket''s keys. Default: those of `spec.store`.'
                    model:
                      description: As for a player, for files that KubeLeague did not write.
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
                            required:
                            - filters
                            type: object
                          maxItems: 16
                          minItems: 1
                          type: array
                          description: 'For `cnn`: what each box with three axes goes through first. Default:
                            by its size.'
                        channels:
                          enum:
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
                          enum:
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
                      x-kubernetes-validations:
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
                    scripted:
                      maxLength: 253
                      minLength: 1
                      type: string
                      description: '`random`, `constant:ACTION`, `mcts:N`, `python:MODULE:CLASS`, or a
                        name that the game brings.'
                    params:
                      description: Passed to the script.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    remote:
                      description: A policy that is served over HTTP, by `kubeleague serve` or by a server
                        of your own.
                      properties:
                        url:
                          description: Its address, without `/act` and without a password.
                          maxLength: 1024
                          pattern: ^https?://[^\s@?#/]+(/[^\s?#]*)?$
                          type: string
                        secretName:
                          maxLength: 253
                          minLength: 1
                          type: string
                          description: A Secret whose key `token` is sent as a bearer token.
                        timeoutSeconds:
                          description: 'The seconds that it has for each answer. Default: `10`.'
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
                      description: 'The sides that it may take, with wildcards. Default: all that it can
                        play.'
                    anchor:
                      description: 'Whether its rating reads 1500. Default: `random`, or else the mean
                        of all players.'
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
                description: '`roundRobin` has all pairs meet equally often. `adaptive` picks the matches
                  that most reduce doubt about the order. Default: `roundRobin`.'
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
                description: 'Play rests once every player has had this many. Default: no limit where
                  `stop` is given and nothing is watched. Otherwise 400, and in a round robin until all
                  pairs have met.'
                format: int64
              greedy:
                description: 'Whether players take their likeliest action rather than a drawn one. Default:
                  `false`.'
                type: boolean
              allowCode:
                description: 'Whether to import the game and the models that the entrants'' stores name.
                  Default: `false`.'
                type: boolean
              stop:
                description: The first condition that is met ends the tournament.
                properties:
                  matches:
                    maximum: 9007199254740991
                    minimum: 1
                    type: integer
                    description: Matches that counted.
                    format: int64
                  seconds:
                    exclusiveMinimum: true
                    type: number
                    description: Time, over all runs.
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
                        required: &id002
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
                    required: *id002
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
