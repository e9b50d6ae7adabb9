inputs:
  to: support@example.com
trigger: {kind: schedule, id: weekly, scheduledAt: 2027-01-04T06:00:00Z}
replies:
  fetch:
    - - {id: 1, text: The lid of my kettle came off on the first day.}
      - {id: 2, text: I was charged twice for one order.}
  summarise:
    - A kettle's lid came off.
    - An order was charged twice.
  send: [queued]
expect:
  outputs: {tickets: 2}
  messages: []
