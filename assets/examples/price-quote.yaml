# Asks for a choice and a number, and works out a price. It calls no model.
kind: Workflow
name: Price quote
description: Send any message, answer two questions, and get a quote.
outputs:
  total:
    type: number
actions:
  - kind: Question
    id: ask_plan
    displayName: Ask for the plan
    question: Which plan would you like?
    variable: Local.plan
    choices:
      - value: basic
        label: Basic, 8 a seat
      - value: team
        label: Team, 15 a seat
    allowFreeText: false

  - kind: Question
    id: ask_seats
    displayName: Ask for the seats
    question: For how many people?
    variable: Local.seats
    entity: Number
    default: 1

  - kind: SetVariable
    id: work_out_price
    displayName: Work out the price
    variable: Workflow.Outputs.total
    value: =Local.seats * If(Local.plan = "team", 15, 8)

  - kind: If
    id: is_large
    displayName: Is it 20 seats or more?
    condition: =Local.seats >= 20
    then:
      - kind: SetVariable
        id: discount
        displayName: Take a tenth off
        variable: Workflow.Outputs.total
        value: =Round(Workflow.Outputs.total * 0.9, 2)

  - kind: SendActivity
    id: quote
    displayName: Send the quote
    activity: That is **{Text(Workflow.Outputs.total, "#,##0.00")}** a month, if you order by {Text(DateAdd(Today(), 14), "d mmmm yyyy")}.
