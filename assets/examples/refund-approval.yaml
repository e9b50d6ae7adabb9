# An agent reads the amount. A small refund is granted at once, and any other needs a person's yes.
kind: Workflow
name: Refund approval
description: Paste a request for a refund. One over 100 waits for approval.
outputs:
  refunded:
    type: number
actions:
  - kind: InvokeAzureAgent
    id: read_request
    displayName: Read the request
    agent:
      name: Refund reader
    output:
      autoSend: false
      responseObject: Local.refund

  # It asks whether the amount is small, so that one that makes no sense goes to a person too.
  - kind: If
    id: is_small
    displayName: Is it 100 or less?
    condition: =Local.refund.amount > 0 And Local.refund.amount <= 100
    then:
      - kind: SetVariable
        id: grant
        displayName: Grant it
        variable: Local.decision
        value: approve
    else:
      - kind: Question
        id: ask
        displayName: Ask for approval
        question: Refund {Text(Local.refund.amount, "#,##0.00")}? The reason is "{Local.refund.reason}".
        variable: Local.decision
        choices:
          - value: approve
            label: Approve
          - value: reject
            label: Reject
        allowFreeText: false

  - kind: If
    id: is_approved
    displayName: Is it approved?
    condition: =Local.decision = "approve"
    then:
      - kind: SetVariable
        id: record
        displayName: Record the refund
        variable: Workflow.Outputs.refunded
        value: =Local.refund.amount
      - kind: SendActivity
        id: confirm
        displayName: Confirm it
        activity: We are refunding {Text(Local.refund.amount, "#,##0.00")}.
    else:
      - kind: SendActivity
        id: decline
        displayName: Decline it
        activity: We are sorry, but we cannot refund this order.
