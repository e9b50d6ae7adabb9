kind: Prompt
name: Echo
description: Repeats what it is told.
instructions: Repeat the message.
