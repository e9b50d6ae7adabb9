# Each Monday it fetches the week's tickets, has an agent sum up each, and mails the list.
kind: Workflow
name: Weekly report
description: Mails a summary of the week's tickets each Monday. Needs mail, and a connection named helpdesk.
# Each ticket takes a few steps, and the usual limit is 100.
maxSteps: 5000
inputs:
  to:
    description: Who gets the report.
    required: true
outputs:
  tickets:
    type: number
schedules:
  - id: weekly
    cron: 0 7 * * MON
    timeZone: Europe/Oslo
    inputs:
      to: support@example.com
    disabled: true
actions:
  # The due time, so that a run which is made up for later still covers its own week.
  - kind: SetVariable
    id: pick_week
    displayName: Pick the week
    variable: Local.until
    value: =Coalesce(System.Trigger.ScheduledAt, Now())

  - kind: HttpRequestAction
    id: fetch
    displayName: Fetch the tickets
    connection:
      name: helpdesk
    url: /tickets
    queryParameters:
      from: =Text(DateAdd(Local.until, -7), "yyyy-mm-dd")
      before: =Text(Local.until, "yyyy-mm-dd")
    response: Local.tickets
    retry:
      attempts: 5

  - kind: SetVariable
    id: begin
    displayName: Begin the report
    variable: Local.report
    value: =CountRows(Local.tickets) & " tickets came in."

  - kind: Foreach
    id: each_ticket
    displayName: For each ticket
    source: =Local.tickets
    itemName: Local.ticket
    actions:
      - kind: InvokeAzureAgent
        id: summarise
        displayName: Sum it up
        agent:
          name: Ticket summariser
        input:
          messages: =Local.ticket.text
        output:
          autoSend: false
      - kind: SetVariable
        id: add_line
        displayName: Add it to the report
        variable: Local.report
        value: '=Local.report & Char(10) & Local.ticket.id & ": " & Agent.text'

  - kind: InvokeFunctionTool
    id: send
    displayName: Mail the report
    functionName: send_email
    arguments:
      to: =Workflow.Inputs.to
      subject: ="Tickets in the week before " & Text(Local.until, "d mmmm")
      body: =Local.report
    output:
      autoSend: false

  - kind: SetVariable
    id: record
    displayName: Record the count
    variable: Workflow.Outputs.tickets
    value: =CountRows(Local.tickets)
