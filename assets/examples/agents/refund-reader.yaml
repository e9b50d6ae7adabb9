kind: Prompt
name: Refund reader
description: Reads the amount and the reason from a request for a refund.
instructions: Read the customer's request, and give the amount that they ask for and their reason.
outputSchema:
  properties:
    amount:
      type: number
      description: The amount that the customer asks for.
      required: true
    reason:
      type: string
      enum: [damaged, late, unwanted, other]
      required: true
