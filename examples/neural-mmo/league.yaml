# Neural MMO with sixteen agents in four teams. In a match, a different player controls each team.
# Neural MMO pins old versions of its dependencies, but also works with current ones. These commands
# install it without the pins, and need a C compiler:
#
#   pip install cython setuptools wheel scipy dill imageio ordered-set tqdm
#   pip install --no-deps --no-build-isolation --ignore-requires-python nmmo==2.1.2
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata:
  name: neural-mmo
spec:
  game:
    name: python:mmo:make
    maskKey: ActionTargets
    sides:
      - {name: north, seats: ["[1-4]"], shareRewards: true}
      - {name: east, seats: ["[5-8]"], shareRewards: true}
      - {name: south, seats: ["9", "1[0-2]"], shareRewards: true}
      - {name: west, seats: ["1[3-6]"], shareRewards: true}
  players:
    - name: main
      model:
        type: attention
        # Empty rows are zeros. Each action's last choice means "none", and is an ordinary one.
        entities:
          - {observation: Entity, actions: [Attack/Target, Give/Target, GiveGold/Target]}
          - observation: Inventory
            actions: [Use/InventoryItem, Sell/InventoryItem, Give/InventoryItem, Destroy/InventoryItem]
          - {observation: Market, actions: [Buy/MarketItem]}
      opponents: {strategy: pfsp, share: 0.25, distinct: 3}
      snapshot: {everySteps: 1500}
  evaluation: {everySteps: 3000, matches: 4}
  ratings: {minMatches: 8, share: 0.1}
  stop: {steps: 6000}
  actors: {matches: 4}
