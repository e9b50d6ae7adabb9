kind: Prompt
name: Ticket summariser
description: Says in one line what a support ticket is about.
instructions: Say in one short line what the customer's problem is. Write nothing else.
