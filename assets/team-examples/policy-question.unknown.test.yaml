message: Are parrots welcome?
expect:
  sources: []
  steps: [search, found, sorry]
