name: Shares
actions:
  - kind: Foreach
    id: each
    displayName: Each group
    source: [1, 2, 3, 4]
    actions:
      - kind: InvokeAzureAgent
        id: consult
        displayName: Consult
        agent: {name: Echo}
        input: {messages: '="group " & Local.item'}
        output: {autoSend: false}
      - kind: SendActivity
        id: divide
        displayName: Divide
        activity: Share {12 / (3 - Local.item) + Local.bonus}
