inputs:
  invoice: A-17
  text: Paper Mill Ltd. 40 reams of paper. Total due 1,250.00.
replies:
  read:
    - {supplier: Paper Mill Ltd, amount: 1250}
  book:
    - {status: 201}
answers:
  approve: [Approve]
expect:
  outputs: {booked: true}
  steps: [read, show, approve, is_approved, book, record]
