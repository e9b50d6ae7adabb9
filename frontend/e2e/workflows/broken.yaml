name: Broken
description: Has a misspelt action.
actions:
  - { kind: SetVarible, id: typo, variable: Local.x, value: 1 }
