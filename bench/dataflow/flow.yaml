# The work of the `benchmark` example of dataflow-rs: one parse, six mappings and three validations.
steps:
  - {type: map, set: {input: "${parseJson(payload)}"}, drop: [payload]}
  - type: map
    set:
      user.id: ${input.id}
      user.name: ${input.name}
      user.email: ${input.email}
      user.age: ${input.age + 1}
      user.status: "${input.age > 18 ? 'adult' : 'minor'}"
      calculations.total: ${(input.age + 10) * (input.id / 100)}
  - {type: map, condition: "!user.id", set: {errors: "${append(errors, 'no id')}"}}
  - {type: map, condition: "!user.email", set: {errors: "${append(errors, 'no email')}"}}
  - {type: map, condition: "!(calculations.total > 0)", set: {errors: "${append(errors, 'no total')}"}}
