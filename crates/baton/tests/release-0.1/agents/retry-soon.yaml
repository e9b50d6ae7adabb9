actions:
- {kind: InvokeAzureAgent, id: call, agent: CORE, input: refuse, retry: {attempts: 2, delayInMilliseconds: 10000}}
