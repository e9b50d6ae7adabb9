# Goes through a list of records and totals them. It calls no model.
kind: Workflow
name: Expense report
description: Send any message to check a sample list of expenses, or run it as a job with your own.
inputs:
  limit:
    type: number
    description: An expense above this needs approval.
    default: 200
  expenses:
    type: array
    description: Records with an item and an amount.
    default:
      - {item: Train tickets, amount: 84.50}
      - {item: Hotel, amount: 310}
      - {item: Team lunch, amount: 62.20}
outputs:
  total:
    type: number
  flagged:
    type: array
actions:
  - kind: Foreach
    id: each_expense
    displayName: Check each expense
    source: =Workflow.Inputs.expenses
    itemName: Local.expense
    actions:
      - kind: SetVariable
        id: add_up
        displayName: Add it to the total
        variable: Workflow.Outputs.total
        value: =Workflow.Outputs.total + Local.expense.amount
      - kind: If
        id: over_limit
        displayName: Is it over the limit?
        condition: =Local.expense.amount > Workflow.Inputs.limit
        then:
          - kind: EditTableV2
            id: flag
            displayName: Flag it
            table: Workflow.Outputs.flagged
            operation: add
            item: =Local.expense

  - kind: SendActivity
    id: report
    displayName: Send the report
    activity: |
      | Item | Amount |
      |---|--:|
      {Concat(Workflow.Inputs.expenses, $"| {item} | {Text(amount, "0.00")} |", Char(10))}
      | **Total** | **{Text(Workflow.Outputs.total, "0.00")}** |

      Needs approval: {Coalesce(Concat(Workflow.Outputs.flagged, item, ", "), "nothing")}.
