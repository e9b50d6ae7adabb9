description: Takes an order.
inputs:
  count: {type: integer, required: true}
outputs:
  order: {type: string}
actions:
  - {kind: SendActivity, activity: Welcome.}
  - {kind: Question, question: Which size?, variable: Local.size, choices: [small, large], allowFreeText: false}
  - {kind: Question, question: For whom?, variable: Local.name}
  - kind: SetVariable
    variable: Workflow.Outputs.order
    value: =$"{Workflow.Inputs.count} {Local.size} for {Local.name}"
  - {kind: SendActivity, activity: =Workflow.Outputs.order}
