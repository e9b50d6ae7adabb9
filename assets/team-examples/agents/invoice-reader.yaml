kind: Prompt
name: Invoice reader
description: Reads the supplier and the amount from an invoice.
instructions: Read the invoice, and give who sent it and the total that is due.
outputSchema:
  properties:
    supplier:
      type: string
      description: Who is to be paid.
      required: true
    amount:
      type: number
      description: The total that is due.
      required: true
