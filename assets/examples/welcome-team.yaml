# Runs another workflow for each name, all at once. The parallel loop and InvokeWorkflow are Baton's own.
kind: Workflow
name: Welcome a team
description: Send some names, parted by commas. The Greeting workflow runs once for each.
outputs:
  greetings:
    type: array
actions:
  - kind: Foreach
    id: each_name
    displayName: For each name
    mode: Parallel
    source: =Split(System.LastMessageText, ",")
    itemName: Local.name
    actions:
      - kind: InvokeWorkflow
        id: greet
        displayName: Run Greeting
        workflow: greeting
        inputs:
          name: =Local.name
        output:
          autoSend: false
          result: Local.result
      - kind: EditTableV2
        id: collect
        displayName: Collect it
        table: Workflow.Outputs.greetings
        item: =Local.result.greeting

  - kind: SendActivity
    id: send_all
    displayName: Send them all
    activity: =Concat(Workflow.Outputs.greetings, "- " & Value, Char(10))
