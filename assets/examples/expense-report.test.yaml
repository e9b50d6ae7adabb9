inputs:
  limit: 50
  expenses:
    - {item: Taxi, amount: 20.10}
    - {item: Dinner, amount: 75.20}
expect:
  outputs:
    total: 95.3
    flagged:
      - {item: Dinner, amount: 75.2}
