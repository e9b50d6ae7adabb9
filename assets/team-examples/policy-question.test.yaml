message: How many days of holiday do I get?
replies:
  answer: [You get 27 days a year.]
expect:
  messages: [You get 27 days a year.]
  sources: [leave.md]
  steps: [search, found, answer, sources]
