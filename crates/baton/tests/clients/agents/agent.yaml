actions:
  - {kind: InvokeAzureAgent, agent: {name: CORE}}
