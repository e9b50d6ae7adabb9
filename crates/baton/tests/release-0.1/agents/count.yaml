actions:
- {kind: SetVariable, id: add, variable: Global.n, value: =Global.n + 1}
- {kind: SendActivity, id: tell, activity: '{Global.n} of {CountRows(Conversation.messages)}'}
