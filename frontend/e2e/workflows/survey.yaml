name: Survey
description: Asks two questions.
actions:
  - { kind: SendActivity, id: before, displayName: Welcome, activity: Two questions. }
  - kind: Question
    id: size
    displayName: Ask the size
    question: Which size?
    variable: Local.size
    allowFreeText: false
    choices:
      - { value: s, label: Small }
      - { value: l, label: Large }
  - kind: RequestExternalInput
    id: city
    displayName: Ask the city
    prompt: Which city?
    variable: Local.city
    default: Oslo
  - kind: SendActivity
    id: after
    displayName: Confirm
    activity: "Size {Local.size} goes to {Local.city}."
