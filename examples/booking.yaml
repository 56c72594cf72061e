# weir run examples/booking.yaml --input '{"budget": 500}'
name: Booking
description: Books a trip, and takes each booking back if the trip cannot be paid for.

pipeline:
  input: {budget: number}
  output: {status: string, cost: number}

steps:
  - type: map
    set:
      cost: 0
      trip: [{what: flight, price: 320}, {what: hotel, price: 240.50}]

  - type: try
    steps:
      - type: loop
        in: ${trip}
        item: part
        steps:
          - name: book
            type: map
            set: {cost: "${cost + part.price}"}
            undo:
              - {type: invoke, service: system.utils:Log, input: {message: "releasing the ${part.what}"}}
              - {type: map, set: {cost: "${cost - part.price}"}}
      - name: pay
        type: throw
        condition: cost > budget
        code: declined
        message: ${cost} is over the budget of ${budget}
      - {type: map, set: {status: booked}}
    catches:
      - on: [declined]
        steps:
          - type: compensate
          - {type: map, set: {status: "declined: ${$$.error.message}"}}
