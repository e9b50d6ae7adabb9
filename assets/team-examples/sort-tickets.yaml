# An agent gives each row of a spreadsheet a team, and the sheet comes back with that column added.
kind: Workflow
name: Sort tickets
description: Adds a team to each ticket in a spreadsheet, and gives it back as a download.
# Each ticket takes two steps, and the usual limit is 100.
maxSteps: 5000
inputs:
  tickets:
    type: file
    description: A CSV or Excel file with a column named Text.
    required: true
actions:
  - kind: ReadFile
    id: read
    displayName: Read the tickets
    file: =Workflow.Inputs.tickets
    as: table
    columns:
      Text: text
    variable: Local.tickets

  - kind: Foreach
    id: each_ticket
    displayName: For each ticket
    source: =Local.tickets
    itemName: Local.ticket
    actions:
      - kind: InvokeAzureAgent
        id: sort
        displayName: Pick its team
        agent:
          name: Team picker
        input:
          messages: =Coalesce(Local.ticket.Text, "(no text)")
        output:
          autoSend: false
          responseObject: Local.choice

      - kind: EditTableV2
        id: keep
        displayName: Keep the row
        table: Local.sorted
        operation: add
        item: "=Patch(Local.ticket, {Team: Local.choice.team})"

  - kind: SendActivity
    id: tell
    displayName: Say how many
    activity: "Tickets sorted: {CountRows(Local.sorted)}."

  - kind: WriteFile
    id: write
    displayName: Write the spreadsheet
    name: sorted-tickets.xlsx
    content: =Local.sorted
