name: Doomed
description: Speaks, waits for the agent, then fails.
actions:
  - { kind: InvokeAzureAgent, id: speak, displayName: Speak, agent: { name: Echo } }
  - { kind: SetVariable, id: zero, displayName: Take zero, variable: Local.zero, value: 0 }
  - { kind: SetVariable, id: divide, displayName: Divide, variable: Local.x, value: =1 / Local.zero }
  - { kind: SendActivity, id: never, displayName: Celebrate, activity: Never said. }
