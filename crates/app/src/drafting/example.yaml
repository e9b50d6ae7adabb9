kind: Workflow
name: Discount
agents:
  Reader:
    kind: Prompt
    instructions: Give the discount asked for, in percent.
    outputSchema:
      properties:
        percent: {type: number, required: true}
actions:
  - kind: InvokeAzureAgent
    id: read
    agent: {name: Reader}
    output: {responseObject: Local.asked, autoSend: false}
  - kind: If
    id: is_large
    condition: =Local.asked.percent > 10
    then:
      - kind: Question
        id: approve
        question: "Give {Local.asked.percent}% off?"
        variable: Local.approval
        choices: [Approve, Reject]
        allowFreeText: false
      - kind: If
        id: is_refused
        condition: =Local.approval <> "Approve"
        then:
          - {kind: SendActivity, id: refuse, activity: "Sorry, no."}
          - {kind: EndWorkflow, id: stop, wholeRun: true}
  - kind: SendActivity
    id: confirm
    activity: "You get {Local.asked.percent}% off."
