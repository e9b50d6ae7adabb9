# A search finds the passages, an agent answers from them alone, and they are shown as its sources.
kind: Workflow
name: Policy question
description: Answers a question from the team's policies, and shows where it says so.
actions:
  - kind: SearchKnowledge
    id: search
    displayName: Search the policies
    knowledge: sample-policies
    query: =System.LastMessage.Text
    limit: 2
    variable: Local.passages

  - kind: If
    id: found
    displayName: Was anything found?
    condition: =CountRows(Local.passages) > 0
    then:
      - kind: InvokeAzureAgent
        id: answer
        displayName: Answer from the passages
        agent:
          name: Policy writer
        input:
          arguments:
            passages: =Concat(Local.passages, Text, Char(10) & Char(10))
            question: =System.LastMessage.Text

      - kind: SendActivity
        id: sources
        displayName: Show the sources
        activity: =Local.passages
    else:
      - kind: SendActivity
        id: sorry
        displayName: Say that nothing was found
        activity: The policies say nothing about that. Try other words, or ask your manager.
