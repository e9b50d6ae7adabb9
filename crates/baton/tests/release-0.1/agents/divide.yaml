actions:
- {kind: SetVariable, id: start, variable: n, value: 0}
- {kind: SetVariable, id: divide, variable: share, value: =12 / n}
- {kind: Question, id: who, question: 'Who gets {share}?', variable: name}
- {kind: SendActivity, id: tell, activity: '{name} gets {share}'}
