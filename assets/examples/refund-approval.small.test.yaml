message: The book came late. Please refund the 12.50 for shipping.
replies:
  read_request:
    - {amount: 12.5, reason: late}
expect:
  messages:
    - We are refunding 12.50.
  outputs: {refunded: 12.5}
