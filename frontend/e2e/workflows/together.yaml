name: Together
actions:
  - kind: Parallel
    id: both
    displayName: Both at once
    branches:
      - id: first
        actions:
          - {kind: InvokeAzureAgent, id: left, displayName: Ask left, agent: Echo, input: HOLD AAA}
          - {kind: Question, id: colour, question: Which colour?, variable: colour}
      - id: second
        actions:
          - {kind: InvokeAzureAgent, id: right, displayName: Ask right, agent: Echo, input: HOLD BBB}
          - {kind: Question, id: size, question: Which size?, variable: size}
  - kind: InvokeWorkflow
    id: wrap
    displayName: Wrap up
    workflow: wrapping
    inputs: {what: '=size & " " & colour'}
    onError:
      - {kind: SendActivity, id: sorry, displayName: Apologise, activity: No luck.}
