actions:
  - {kind: SendActivity, activity: Dividing.}
  - {kind: SendActivity, activity: =1 / Value(System.LastMessageText)}
