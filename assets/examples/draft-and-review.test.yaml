# The reviewer sends the first draft back, and the person the second.
message: A notice that the office is closed on Friday.
replies:
  draft: [Closed., The office is closed on Friday., The office is closed on Friday. Enjoy the day!]
  review:
    - {approved: false, advice: Say when.}
    - {approved: true}
    - {approved: true}
answers:
  ask_verdict: [Make it warmer., accept]
expect:
  messages: [The office is closed on Friday., The office is closed on Friday. Enjoy the day!]
  outputs:
    text: The office is closed on Friday. Enjoy the day!
