message: I was charged twice.
replies:
  classify:
    - {team: billing}
  write_reply:
    - Sorry about that. Billing will answer within one hour.
answers:
  ask_urgency: [Blocking work]
expect:
  messages:
    - This looks like one for the **billing** team.
    - Sorry about that. Billing will answer within one hour.
  outputs: {team: billing, due: one hour}
  steps: [classify, report_team, ask_urgency, is_urgent, due_soon, write_reply, record_team]
