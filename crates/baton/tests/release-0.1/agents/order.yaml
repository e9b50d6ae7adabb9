inputs:
  count: {type: integer, default: 2}
actions:
- {kind: SetMultipleVariables, id: prepare, variables: {price: =19.99 * inputs.count, ratio: =Float(1) / 3, day: '=Date(2024, 2, 29)'}}
- kind: Foreach
  id: each
  source: =Sequence(inputs.count)
  actions:
  - {kind: InvokeAzureAgent, id: describe, agent: CORE, input: '=$"item {item}"', output: {property: reply}}
  - {kind: EditTableV2, id: keep, table: Workflow.Outputs.rows, item: '={number: item, text: reply}'}
