name: Interview
description: Talks until it is told to stop.
actions:
  - kind: Foreach
    id: rounds
    displayName: Each round
    source: =[1, 2, 3]
    actions:
      - kind: InvokeAzureAgent
        id: talk
        displayName: Talk
        agent: { name: Echo }
        input:
          externalLoop:
            when: =System.LastMessage.Text <> "next"
      - { kind: Question, id: topic, displayName: Ask the topic, question: What now?, variable: Local.topic }
