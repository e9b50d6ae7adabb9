# Another system delivers an invoice. An agent reads it, finance approves it, and the ledger books it.
kind: Workflow
name: Invoice intake
description: Books invoices that arrive by webhook, once finance approves. Needs a connection named ledger.
inputs:
  invoice:
    description: The invoice's number.
    required: true
  text:
    description: What the invoice says.
    required: true
outputs:
  booked:
    type: boolean
# An invoice that is delivered twice is booked once.
webhook:
  key: =Workflow.Inputs.invoice
actions:
  - kind: InvokeAzureAgent
    id: read
    displayName: Read the invoice
    agent:
      name: Invoice reader
    input:
      messages: =Workflow.Inputs.text
    output:
      autoSend: false
      responseObject: Local.bill

  # The approver sees the invoice itself, and need not take the agent's word for it.
  - kind: SendActivity
    id: show
    displayName: Show the invoice
    activity: =Workflow.Inputs.text

  - kind: Question
    id: approve
    displayName: Ask finance
    question: Pay {Text(Local.bill.amount, "#,##0.00")} to {Local.bill.supplier} for invoice {Workflow.Inputs.invoice}?
    variable: Local.decision
    choices:
      - value: approve
        label: Approve
      - value: reject
        label: Reject
    allowFreeText: false
    assignee: finance

  - kind: If
    id: is_approved
    displayName: Is it approved?
    condition: =Local.decision = "approve"
    then:
      # Each attempt has the same Idempotency-Key. Drop `idempotent` if your ledger ignores that header.
      - kind: HttpRequestAction
        id: book
        displayName: Book it
        connection:
          name: ledger
        method: POST
        url: /invoices
        body:
          kind: json
          content:
            invoice: =Workflow.Inputs.invoice
            supplier: =Local.bill.supplier
            amount: =Local.bill.amount
            approvedBy: =System.LastMessage.Author
        retry:
          attempts: 5
          idempotent: true

  - kind: SetVariable
    id: record
    displayName: Record the result
    variable: Workflow.Outputs.booked
    value: =Local.decision = "approve"
