kind: Prompt
name: Note taker
description: Finds who has agreed to do what in a meeting's notes.
instructions: List each task that somebody agreed to do in these notes. Add none of your own.
outputSchema:
  properties:
    tasks:
      type: array
      required: true
      items:
        type: object
        required: [owner, task]
        properties:
          owner: {type: string, description: Who does it.}
          task: {type: string, description: What they do.}
