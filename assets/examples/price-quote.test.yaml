now: 2026-03-02T09:00:00Z
answers:
  ask_plan: [team]
  ask_seats: [80]
expect:
  messages:
    - That is **1,080.00** a month, if you order by 16 March 2026.
  outputs: {total: 1080}
