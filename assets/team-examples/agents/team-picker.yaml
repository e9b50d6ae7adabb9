kind: Prompt
name: Team picker
description: Gives one row of a list of tickets its team.
instructions: |
  Sort the customer's ticket into a team.
  billing: charges, invoices and refunds.
  technical: errors, crashes and anything that does not work.
  account: signing in, access and personal details.
outputSchema:
  properties:
    team:
      type: string
      enum: [billing, technical, account]
      required: true
