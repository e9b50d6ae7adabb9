actions:
- {kind: InvokeAzureAgent, id: call, agent: CORE, input: refuse, retry: {attempts: 2, delayInMilliseconds: 3000000000000}}
