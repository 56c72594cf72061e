steps:
  - type: map
    condition: total = 0
    set:
      größe: "${uper(name)} and ${round()}"
      where: ${$$.stp.name}
      ${computed}: 1
      open: "${total"
      long: >-
        ${sum(map(lines,
                  line => rond(line.price)))}
