actions:
- {kind: Question, id: ask, question: Well?, variable: a, default: no answer, timeoutInMilliseconds: 3000000000000}
- {kind: SendActivity, id: tell, activity: '{a}'}
