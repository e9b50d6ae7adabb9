kind: Prompt
name: Invoice clerk
description: Copies the number, the supplier, the lines and the total of an invoice.
instructions: Copy the facts of the invoice exactly as they are written. Work nothing out yourself.
outputSchema:
  properties:
    number:
      type: string
      required: true
    supplier:
      type: string
      description: Who is to be paid.
      required: true
    lines:
      type: array
      description: Each thing that is charged for, with any tax or fee. The total is not one.
      required: true
      items:
        type: object
        properties:
          item:
            type: string
            required: true
          amount:
            type: number
            required: true
    total:
      type: number
      required: true
