name: Relay
description: Passes the message to an agent.
actions:
  - { kind: SendActivity, id: open, displayName: Open, activity: Asking the agent. }
  - kind: InvokeAzureAgent
    id: ask
    displayName: Ask the agent
    agent: { name: Echo }
    output: { property: Local.reply }
  - { kind: SendActivity, id: close, displayName: Sign off, activity: That is all. }
