message: The sofa arrived torn. I want my 5,000 back.
replies:
  read_request:
    - {amount: 5000, reason: damaged}
answers:
  ask: [Reject]
expect:
  messages:
    - We are sorry, but we cannot refund this order.
  steps: [read_request, is_small, ask, is_approved, decline]
