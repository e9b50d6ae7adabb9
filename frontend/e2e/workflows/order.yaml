name: Order
description: Takes declared inputs.
inputs:
  product: { type: string, required: true, description: What to order. }
  quantity: { type: integer, default: 2 }
  speed: { type: string, enum: [standard, express], default: standard }
  gift: { type: boolean, default: false }
actions:
  - kind: SendActivity
    id: confirm
    displayName: Confirm
    activity: "{inputs.quantity + 1} of {inputs.product}, {inputs.speed}, gift {inputs.gift}"
