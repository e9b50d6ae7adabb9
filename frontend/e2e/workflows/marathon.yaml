name: Marathon
description: Ten thousand steps, and a value too long to show.
actions:
  - kind: SetVariable
    id: long
    displayName: Make a long text
    variable: Local.long
    value: =Concat(Sequence(20000), "word ")
  - kind: Foreach
    id: each
    displayName: Each number
    source: =Sequence(5000)
    actions:
      - { kind: SetVariable, id: add, displayName: Add, variable: Local.sum, value: =Local.sum + 1 }
      - { kind: SendActivity, id: say, displayName: Say, activity: "Line {Local.sum}" }
