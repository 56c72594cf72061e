cases:
  - name: a document becomes a page
    input: {source: in, target: out}
    files:
      in/news/move.txt: "R&D moves\n\nTo room 3."
      in/latin.txt: "${bytes('636166e9', 'hex')}"
    expect:
      output: {pages: 1, rejected: 1}
      path: [extracted, transformed, loaded, tidy]
      calls: [{step: rejects, records: [{path: in/latin.txt}]}]
      files:
        out/site/news/move.html: |
          <h1>R&amp;D moves</h1>
          <p>To room 3.</p>

  - name: nothing is published if one page cannot be written
    input: {source: in, target: out}
    files: {in/a.txt: A, in/b.txt: B}
    mocks:
      - {step: stage, input: {path: out/staging/b.html}, fails: file.denied}
    expect:
      error: file.denied
      never: [publish]
      files: {out/site/a.html: null}
