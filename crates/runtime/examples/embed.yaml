name: Welcome
actions:
  - {kind: Question, id: ask, question: Who are you?, variable: Local.name}
  - kind: InvokeFunctionTool
    id: count
    functionName: length
    arguments: {text: =Local.name}
    output: {result: Local.letters, autoSend: false}
  - kind: InvokeAzureAgent
    id: greet
    agent: {name: Herald}
    input: {messages: '=$"welcome, {Local.name} of {Local.letters} letters"'}
