name: Tour
description: A branch, a loop and a jump.
actions:
  - kind: SetVariable
    id: prepare
    displayName: Prepare
    variable: Local.account
    value: { priority: low, login: { api_key: not-a-real-key } }
  - kind: If
    id: check
    displayName: Is it urgent?
    condition: =Local.account.priority = "high"
    then:
      - { kind: SendActivity, id: hurry, displayName: Hurry, activity: Hurrying. }
    else:
      - { kind: SendActivity, id: relax, displayName: Relax, activity: No rush. }
  - kind: Foreach
    id: each
    displayName: Each amount
    source: =[10, 20, 30]
    actions:
      - kind: SetVariable
        id: add
        displayName: Add it up
        variable: Local.total
        value: =Local.total + Local.item
  - kind: SetVariable
    id: count
    displayName: Count the round
    variable: Local.round
    value: =Local.round + 1
  - kind: ConditionGroup
    id: decide
    displayName: Enough?
    conditions:
      - condition: =Local.round < 2
        actions:
          - { kind: GotoAction, id: again, displayName: Go round again, actionId: count }
  - { kind: SendActivity, id: report, displayName: Report, activity: "The total is {Local.total}." }
