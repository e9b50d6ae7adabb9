# An agent makes a record of an invoice, and a formula checks that its lines add up.
kind: Workflow
name: Invoice check
description: Makes a checked record of an invoice in a PDF.
inputs:
  invoice:
    type: file
    description: An invoice, as a PDF.
    required: true
outputs:
  invoice:
    type: object
  addsUp:
    type: boolean
actions:
  - kind: ReadFile
    id: read
    displayName: Read the invoice
    file: =Workflow.Inputs.invoice
    variable: Local.text

  - kind: InvokeAzureAgent
    id: extract
    displayName: Pick out its facts
    agent:
      name: Invoice clerk
    input:
      messages: =Local.text
    output:
      autoSend: false
      responseObject: Workflow.Outputs.invoice

  - kind: SetVariable
    id: add_up
    displayName: Add up its lines
    variable: Local.sum
    value: =Coalesce(Sum(Workflow.Outputs.invoice.lines, amount), 0)

  - kind: SetVariable
    id: check
    displayName: Compare with its total
    variable: Workflow.Outputs.addsUp
    value: =Abs(Local.sum - Workflow.Outputs.invoice.total) < 0.005

  - kind: If
    id: adds_up
    displayName: Does it add up?
    condition: =Workflow.Outputs.addsUp
    then:
      - kind: WriteFile
        id: save
        displayName: Save the record
        name: invoice.json
        content: =Workflow.Outputs.invoice
    else:
      - kind: SendActivity
        id: warn
        displayName: Ask for a look
        activity: The lines come to {Local.sum}, but the total is {Workflow.Outputs.invoice.total}. Please look at the invoice.
