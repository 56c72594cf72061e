# weir run examples/migration/migrate.yaml -i '{"source": "examples/migration/source", "target": "/tmp/migrated"}'
name: Migrate
description: Turns a tree of text files into a web site, in three phases that each wait for the one before
pipeline:
  input: {source: string, target: string}
  output: {pages: integer, rejected: integer, words: integer}
steps:
  - type: scope
    variables: {total: 0} # shared by all components
    steps:
      - type: stream
        into: counts
        components:
          # Extract: read every document into a store. One that cannot be read is set aside.
          crawl:
            type: invoke
            service: system.file:Crawl
            input: {path: "${source}", pattern: "*.txt"}
          read:
            type: invoke
            service: system.file:Read
            input: {path: "${path}"}
          parse:
            type: map
            replace:
              page: "${replacePattern(relativePath, 'txt$', 'html')}"
              blocks: "${splitPattern(trim(content), '\\r?\\n\\s*\\n')}"
          store:
            type: invoke
            service: system.file:WriteRecords
            input: {path: "${$$.parent.target}/documents.jsonl"}
          reject:
            type: map
            replace: {path: "${value.path}", reason: "${error.message}"}
          rejects:
            type: invoke
            service: system.file:WriteRecords
            input: {path: "${$$.parent.target}/rejects.jsonl"}
          extracted: {type: control, ignoreErrors: [read]}

          # Transform: make a page of each document, out of sight.
          documents:
            type: invoke
            service: system.file:ReadRecords
            input: {path: "${$$.parent.target}/documents.jsonl"}
          count:
            type: map
            set: {total: "${total + len(splitPattern(join(blocks, ' '), '\\s+'))}"}
          render:
            type: invoke
            service: system.template:Render
            input:
              data: "${$}"
              template: |
                <h1>{{ blocks[0] }}</h1>
                {% for paragraph in blocks[1:] -%}
                <p>{{ paragraph }}</p>
                {% endfor -%}
          stage:
            type: invoke
            service: system.file:Write
            input: {path: "${$$.parent.target}/staging/${page}", content: "${text}"}
          transformed: {type: control}

          # Load: only if every page was made, move them into the site.
          staged:
            type: invoke
            service: system.file:Crawl
            input: {path: "${$$.parent.target}/staging"}
          publish:
            type: invoke
            service: system.file:Move
            input: {from: "${path}", to: "${$$.parent.target}/site/${relativePath}", overwrite: true}
          loaded: {type: control}
          tidy:
            type: invoke
            service: system.file:Delete
            input: {path: "${$$.parent.target}/staging", recursive: true}
        wires:
          - crawl -> read -> parse -> store -> extracted
          - read.error -> reject -> rejects
          - extracted -> documents -> count -> render -> stage -> transformed
          - transformed -> staged -> publish -> loaded -> tidy
      - type: map
        set: {pages: "${counts.publish.out}", rejected: "${counts.read.errors}", words: "${total}"}
