actions:
- kind: Parallel
  id: both
  branches:
  - actions: [{kind: Question, id: first, question: First?, variable: a}]
  - actions: [{kind: Question, id: second, question: Second?, variable: b}]
  - actions: [{kind: Question, id: third, question: Third?, variable: c}]
- {kind: SendActivity, id: tell, activity: '{a}, {b}, {c}'}
