# One agent sorts a ticket, a person sets its urgency, and another agent writes the reply.
kind: Workflow
name: Support triage
description: Describe a customer's problem. It is routed to a team, and a reply is drafted.
inputs:
  ticket:
    type: string
    description: What the customer wrote.
    required: true
outputs:
  team:
    type: string
  due:
    type: string
actions:
  - kind: InvokeAzureAgent
    id: classify
    displayName: Sort the ticket
    agent:
      name: Ticket sorter
    input:
      messages: =Workflow.Inputs.ticket
    output:
      autoSend: false
      responseObject: Local.ticket

  - kind: SendActivity
    id: report_team
    displayName: Name the team
    activity: This looks like one for the **{Local.ticket.team}** team.

  - kind: Question
    id: ask_urgency
    displayName: Ask how urgent it is
    question: How urgent is this?
    variable: Local.urgency
    choices:
      - value: high
        label: Blocking work
      - value: low
        label: It can wait
    default: low
    allowFreeText: false

  - kind: If
    id: is_urgent
    displayName: Is it urgent?
    condition: =Local.urgency = "high"
    then:
      - kind: SetVariable
        id: due_soon
        displayName: Promise an hour
        variable: Workflow.Outputs.due
        value: one hour
    else:
      - kind: SetVariable
        id: due_later
        displayName: Promise two days
        variable: Workflow.Outputs.due
        value: two working days

  - kind: InvokeAzureAgent
    id: write_reply
    displayName: Write the reply
    agent:
      name: Support writer
    input:
      messages: =Workflow.Inputs.ticket
      arguments:
        team: =Local.ticket.team
        due: =Workflow.Outputs.due

  - kind: SetVariable
    id: record_team
    displayName: Record the team
    variable: Workflow.Outputs.team
    value: =Local.ticket.team
