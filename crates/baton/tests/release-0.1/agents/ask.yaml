actions:
- {kind: SendActivity, id: greet, activity: Hello}
- {kind: Question, id: size, question: Size?, variable: size, choices: [small, large], allowFreeText: false}
- {kind: SendActivity, id: tell, activity: '{size} it is'}
