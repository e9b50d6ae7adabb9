actions:
- {kind: Question, id: ask, question: Well?, variable: a, default: no answer, timeoutInMilliseconds: 10000}
- {kind: SendActivity, id: tell, activity: '{a}'}
