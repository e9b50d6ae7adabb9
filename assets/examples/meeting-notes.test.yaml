message: Sales will call the customer back. Finance sends the invoice.
replies:
  find_tasks:
    - {fails: the model is overloaded}
    - tasks:
        - {owner: Sales, task: Call the customer back}
        - {owner: Finance, task: Send the invoice}
expect:
  messages:
    - |
      | Who | Does |
      |---|---|
      | Finance | Send the invoice |
      | Sales | Call the customer back |
