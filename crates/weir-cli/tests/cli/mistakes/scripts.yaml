steps:
  - type: script
    code: |
      const total = lines.reduce((sum, line) => sum + line.price, 0);
      if (total > 100) {
        total * 0.9 percent
      }
  - {type: script, code: "return 1"}
  - {type: script, code: "Math.max(1, "}
  - {type: script, code: "send({ready: true})"}
