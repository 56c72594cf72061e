# The one declaration of the API: the server finds its operations, and their parameters, here.
openapi: 3.1.0
info:
  title: Weir
  version: "1"
  description: Numbers in the data of runs keep every digit, so read them with a parser that does too.
security: [{token: []}]

paths:
  /healthz:
    get:
      operationId: health
      summary: Whether the server is up
      security: []
      responses:
        "200":
          description: It is.
          content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}
        default: &problem {$ref: "#/components/responses/Problem"}

  /readyz:
    get:
      operationId: readiness
      summary: Whether the server can take runs
      security: []
      responses:
        "200":
          description: It can. The answer is 503 while it stops, or has lost touch with a shared store.
          content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}
        default: *problem

  /metrics:
    get:
      operationId: metrics
      summary: Counts, for Prometheus
      responses:
        "200": {description: The text format., content: {text/plain: {schema: {type: string}}}}
        default: *problem

  /api/v1/openapi.json:
    get:
      operationId: describeApi
      summary: This document
      responses: &document
        "200": {description: The document., content: {application/json: {schema: &anyObject {type: object, additionalProperties: true}}}}
        default: *problem

  /api/v1/routes/openapi.json:
    get:
      operationId: describeRoutes
      summary: An OpenAPI document of the routes that the project's triggers make
      responses: *document

  /api/v1/flows:
    get:
      operationId: listFlows
      summary: The flows that are served, by id
      responses:
        "200":
          description: All of them.
          content: {application/json: {schema: {$ref: "#/components/schemas/Flows"}}}
        default: *problem

  /api/v1/flows/{flow}:
    get:
      operationId: getFlow
      summary: A flow, with its source
      parameters:
        - &flow {name: flow, in: path, required: true, description: "Its id, such as `shop:Quote`.", schema: {type: string}}
        - {name: version, in: query, description: "The `version` of a run. Default: the one that is served.", schema: {type: string}}
      responses:
        "200":
          description: The flow.
          content: {application/json: {schema: {$ref: "#/components/schemas/Flow"}}}
        default: *problem

  /api/v1/diagnostics:
    get:
      operationId: listDiagnostics
      summary: What is wrong in the project, also in files that have never been fit to serve
      responses:
        "200":
          description: Each file with an error or a warning.
          content: {application/json: {schema: {$ref: "#/components/schemas/Reports"}}}
        default: *problem

  /api/v1/flows/{flow}/runs:
    post:
      operationId: startRun
      summary: Starts a run
      parameters:
        - *flow
        - {name: wait, in: query, description: Whether to answer only when the run has ended., schema: {type: boolean, default: false}}
        - name: pauses
          in: query
          description: Where the run pauses. With this, even if it is `{}`, the run is recorded.
          content: &pauses {application/json: {schema: {$ref: "#/components/schemas/Pauses"}}}
        - {name: Idempotency-Key, in: header, description: A key that the flow has had before gives that first run., schema: {type: string}}
      requestBody: {description: "The input. Default: `{}`.", content: &anyJson {application/json: {schema: {}}}}
      responses:
        "200": {description: The run has ended., content: &run {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        "202": {description: The run is recorded., content: *run}
        default: *problem

  /api/v1/runs:
    get:
      operationId: listRuns
      summary: Runs, newest first
      parameters:
        - {name: flow, in: query, description: Only this flow's., schema: {type: string}}
        - {name: status, in: query, description: Only those with this status., schema: {$ref: "#/components/schemas/Status"}}
        - &cursor {name: cursor, in: query, description: The `next` of the page before., schema: {type: string}}
        - &limit {name: limit, in: query, description: The most in a page., schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Runs"}}}
        default: *problem

  /api/v1/runs/{run}:
    get:
      operationId: getRun
      summary: A run, with its input and its output or error
      parameters: [&runId {name: run, in: path, required: true, description: Its id., schema: {type: string, format: uuid}}]
      responses:
        "200": {description: The run., content: *run}
        default: *problem

  /api/v1/runs/{run}/steps:
    get:
      operationId: listSteps
      summary: The steps of a run, in the order in which they ended
      parameters: [*runId, *cursor, *limit]
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Steps"}}}
        default: *problem

  /api/v1/runs/{run}/retry:
    post:
      operationId: retryRun
      summary: Lets a failed run go on from the step that failed
      parameters:
        - *runId
        - {name: version, in: query, description: "`latest` goes on in the flow as it is now.", schema: {type: string, enum: [latest]}}
      responses:
        "202": {description: The order is recorded., content: *run}
        default: *problem

  /api/v1/runs/{run}/replay:
    post:
      operationId: replayRun
      summary: Lets a failed run start over, on the flow as it is now
      parameters: [*runId]
      responses:
        "202": {description: The order is recorded., content: *run}
        default: *problem

  /api/v1/flows/{flow}/replay:
    post:
      operationId: replayFlow
      summary: Lets every failed run of a flow start over, oldest first, on the flow as it is now
      parameters: [*flow]
      responses:
        "202": {description: The orders are recorded., content: {application/json: {schema: {$ref: "#/components/schemas/Replayed"}}}}
        default: *problem

  /api/v1/backlogs:
    get:
      operationId: listBacklogs
      summary: How far each `nats` trigger is behind
      responses:
        "200": {description: By flow., content: {application/json: {schema: {$ref: "#/components/schemas/Backlogs"}}}}
        default: *problem

  /api/v1/runs/{run}/cancel:
    post:
      operationId: cancelRun
      summary: Cancels a run. Its `finally` and `undo` steps still run
      parameters: [*runId]
      responses:
        "202": {description: The order is recorded., content: {application/json: {schema: {$ref: "#/components/schemas/Accepted"}}}}
        default: *problem

  /api/v1/runs/{run}/tally:
    get:
      operationId: tallySteps
      summary: What a stretch of a run's history adds up to, for each step
      parameters:
        - *runId
        - {name: from, in: query, description: The `end` of the stretch before., schema: {type: integer, default: 0}}
      responses:
        "200":
          description: Of up to 20,000 entries.
          content: {application/json: {schema: {$ref: "#/components/schemas/Tallies"}}}
        default: *problem

  /api/v1/runs/{run}/position:
    get:
      operationId: getPosition
      summary: Where a run stands, as of its last commit
      parameters: [*runId]
      responses:
        "200":
          description: It is empty if the run has ended.
          content: {application/json: {schema: {$ref: "#/components/schemas/Position"}}}
        default: *problem

  /api/v1/runs/{run}/case:
    get:
      operationId: getCase
      summary: A run that has ended, as a case for `weir test`
      parameters:
        - *runId
        - {name: name, in: query, description: "The case's name. Default: `run` and the run's id.", schema: {type: string}}
      responses:
        "200":
          description: The case passes with the version of the flow that the run had.
          content: {application/json: {schema: {$ref: "#/components/schemas/Case"}}}
        default: *problem

  /api/v1/runs/{run}/continue:
    post:
      operationId: continueRun
      summary: Lets a run go on if it is paused, and sets where it pauses next
      parameters: [*runId]
      requestBody: {description: "Default: nowhere.", content: *pauses}
      responses:
        "202": {description: The order is recorded., content: *run}
        default: *problem

  /api/v1/runs/{run}/signals/{name}:
    post:
      operationId: signalRun
      summary: Sends a signal to a run. One that is early is kept
      parameters:
        - *runId
        - &signal {name: name, in: path, required: true, description: The `signal` of a `receive` step., schema: {type: string}}
      requestBody: &signalData {description: "The signal's data. Default: null.", content: *anyJson}
      responses: &signalled
        "202": {description: The signal is recorded., content: {application/json: {schema: {$ref: "#/components/schemas/Signalled"}}}}
        default: *problem

  /api/v1/signals/{name}:
    post:
      operationId: signalKey
      summary: Sends a signal to the run that receives it under a key
      parameters:
        - *signal
        - {name: key, in: query, required: true, description: The `key` of the `receive` step., schema: {type: string}}
      requestBody: *signalData
      responses: *signalled

  /api/v1/catalog:
    get:
      operationId: getCatalog
      summary: The steps, services and functions that flows are made of
      responses:
        "200":
          description: Their declarations.
          content: {application/json: {schema: {$ref: "#/components/schemas/Catalog"}}}
        default: *problem

  /api/v1/file:
    get:
      operationId: readFile
      summary: The text of a flow's file
      parameters:
        - &filePath {name: path, in: query, required: true, description: From the project's folder., schema: {type: string}}
      responses: &fileResponses
        "200":
          description: The file as it is now.
          content: {application/json: {schema: {$ref: "#/components/schemas/File"}}}
        default: *problem
    put:
      operationId: writeFile
      summary: Saves a flow's file, and answers when that is served
      parameters:
        - *filePath
        - {name: revision, in: query, description: "The one that was read; any other file is a 409. Default: the file must be new.", schema: {type: string}}
      requestBody: &fileText
        required: true
        content: {application/json: {schema: {type: object, required: [text], properties: {text: {type: string}}}}}
      responses: *fileResponses
    delete:
      operationId: deleteFile
      summary: Deletes a flow's file
      parameters: [*filePath]
      responses:
        "204": {description: It has gone.}
        default: *problem

  /api/v1/file/move:
    post:
      operationId: moveFile
      summary: Renames a flow's file
      parameters:
        - *filePath
        - {name: to, in: query, required: true, description: A path that no file has., schema: {type: string}}
      responses: *fileResponses

  /api/v1/file/convert:
    post:
      operationId: convertFile
      summary: Writes another product's flow as YAML, and adds `.original` to the name of its file
      parameters: [*filePath]
      responses: *fileResponses

  /api/v1/file/check:
    post:
      operationId: checkFile
      summary: Checks a text as if a file had it
      parameters: [*filePath]
      requestBody: *fileText
      responses:
        "200":
          description: What the engine makes of it.
          content: {application/json: {schema: {$ref: "#/components/schemas/Checked"}}}
        default: *problem

  /api/v1/preview:
    post:
      operationId: preview
      summary: Evaluates an expression on some data
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Trial"}}}}
      responses:
        "200":
          description: Its value, or why it has none.
          content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}
        default: *problem

  /api/v1/events:
    get:
      operationId: followEvents
      summary: What happens from now on, as server-sent events
      description: >-
        The event `run` holds a RunEvent, `step` a StepEvent, `progress` a ProgressEvent, and `deployed` a
        DeployedEvent. The server ends the feed of a client that falls far behind.
      parameters:
        - {name: run, in: query, description: Only this run's., schema: {type: string, format: uuid}}
        - {name: flow, in: query, description: Only the `run` and `step` events of this flow's runs., schema: {type: string}}
      responses:
        "200": {description: The feed., content: {text/event-stream: {schema: {type: string}}}}
        default: *problem

  /api/v1/connections:
    get:
      operationId: listConnections
      summary: The connections that `weir.yaml` declares, in its order
      responses:
        "200":
          description: Their names and types, and nothing else of them.
          content: {application/json: {schema: {$ref: "#/components/schemas/Connections"}}}
        default: *problem

  /api/v1/connections/{connection}/test:
    post:
      operationId: testConnection
      summary: Reads a connection's secrets and logs in, and changes nothing
      parameters:
        - {name: connection, in: path, required: true, description: Its name., schema: {type: string}}
      responses:
        "200":
          description: The test has been made, whatever has come of it.
          content: {application/json: {schema: {$ref: "#/components/schemas/Tested"}}}
        default: *problem

  /api/v1/packages:
    get:
      operationId: listPackages
      summary: The packages that are served, by name
      responses:
        "200":
          description: All of them.
          content: {application/json: {schema: {$ref: "#/components/schemas/Packages"}}}
        default: *problem
    post:
      operationId: deployPackage
      summary: Deploys a package, in the place of any that has its name
      description: A package with an error is refused with 422, whose `files` have the diagnostics. That changes nothing.
      parameters:
        - {name: name, in: query, required: true, description: "1 to 100 letters, digits, `.`, `_` and `-`.", schema: {type: string}}
        - {name: auth, in: query, description: "`none` opens its endpoints to all.", schema: {type: string, enum: [none]}}
      requestBody: {required: true, content: {application/zip: {}}}
      responses:
        "200": {description: It has replaced an earlier version., content: &package {application/json: {schema: {$ref: "#/components/schemas/Package"}}}}
        "201": {description: It is served., content: *package}
        default: *problem

  /api/v1/packages/{package}:
    get:
      operationId: getPackage
      summary: A package, with its endpoints
      parameters:
        - &packageName {name: package, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: The package., content: *package}
        default: *problem
    delete:
      operationId: removePackage
      summary: Removes a package that was uploaded. Its runs go on.
      parameters: [*packageName]
      responses:
        "200":
          description: It is no longer served.
          content: {application/json: {schema: {type: object, required: [name], properties: {name: {type: string}}}}}
        default: *problem

  /api/v1/packages/{package}/convert:
    post:
      operationId: convertPackage
      summary: Moves an uploaded package to `packages` in the project, with its processes as Weir flows
      parameters: [*packageName]
      responses:
        "200": {description: It is served from there., content: *package}
        default: *problem

  /api/v1/packages/{package}/samples/{service}/{operation}:
    get:
      operationId: sampleRequest
      summary: A SOAP request to fill in, built from the operation's schema
      parameters:
        - *packageName
        - {name: service, in: path, required: true, schema: {type: string}}
        - {name: operation, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: What to POST, and where.
          content: {application/json: {schema: {$ref: "#/components/schemas/Sample"}}}
        default: *problem

components:
  securitySchemes:
    token: {type: http, scheme: bearer}

  responses:
    Problem:
      description: Why the request was not done. A 429 and a 503 have `Retry-After`.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}

  schemas:
    Problem:
      type: object
      required: [title, status, detail]
      properties:
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
        run: {type: string, format: uuid, description: "The run that failed, on a flow's route."}
        error: {$ref: "#/components/schemas/Error"}
        files: {type: array, description: "For a package that is refused: a `Report` of each file.", items: *anyObject}

    Error:
      type: object
      required: [code, message, data, step, via, flow, path]
      properties:
        code: {type: string}
        message: {type: string}
        data: {}
        step: {type: string, description: "The name of the step that failed, or else its path."}
        via: {type: string, description: The step of the run's own flow that led there.}
        flow: {type: string, description: The flow that the step is in.}
        path: &path {type: string, description: "The step's place in its flow, such as `steps[2].catch[0]`."}

    Accepted:
      type: object
      required: [id]
      properties:
        id: &id {type: string, format: uuid}

    Replayed:
      type: object
      required: [replayed, refused]
      properties:
        replayed: {type: integer}
        refused:
          type: array
          items: {type: object, required: [id, reason], properties: {id: *id, reason: {type: string}}}

    Backlogs:
      type: object
      required: [backlogs]
      properties:
        backlogs:
          type: array
          items:
            type: object
            required: [flow, stream, consumer, waiting, unfinished, failed, trouble]
            properties:
              flow: {type: string}
              stream: {type: string}
              consumer: {type: string}
              waiting: {type: [integer, "null"], description: Messages that are still the broker's. Null if it does not say.}
              unfinished: {type: integer, description: Runs of the flow that have not ended.}
              failed: {type: integer, description: Runs of the flow that have failed.}
              trouble: {type: [string, "null"], description: Why the broker does not say.}

    Health:
      type: object
      required: [status]
      properties:
        status: {type: string, enum: [ok]}

    Signalled:
      type: object
      required: [signal]
      properties:
        signal: {type: string}

    Status:
      type: string
      enum: [queued, running, waiting, succeeded, failed, cancelled]

    RunSummary:
      type: object
      required: [id, flow, version, status, created, ended]
      properties:
        id: *id
        flow: {type: string}
        version: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        created: &time {type: string, format: date-time}
        ended: {type: [string, "null"], format: date-time}

    Run:
      allOf:
        - $ref: "#/components/schemas/RunSummary"
        - type: object
          required: [input, output, error]
          properties:
            input: {}
            output: {description: Null unless the run has succeeded.}
            error: &error {oneOf: [{$ref: "#/components/schemas/Error"}, {type: "null"}]}

    Runs:
      type: object
      required: [runs, next]
      properties:
        runs: {type: array, items: {$ref: "#/components/schemas/RunSummary"}}
        next: &next {type: [string, "null"], description: "The `cursor` of the next page, if there is one."}

    StepSummary:
      type: object
      required: [type, name, component, status, flow, path, span, started, ms, error, details]
      properties:
        type: {type: string}
        name: &maybeText {type: [string, "null"]}
        component: *maybeText
        status: {type: string, enum: [succeeded, failed, skipped, cancelled]}
        flow: {type: string}
        path: *path
        span: {$ref: "#/components/schemas/Span"}
        started: *time
        ms: {type: number}
        error: *error
        details:
          type: [object, "null"]
          properties:
            retries: {type: integer}
            next: {type: [string, "null"], description: The state that a state went on to.}
            links: {type: object, description: "The links that leave the step, by target.", additionalProperties: {type: boolean}}
            components: {type: object, description: "Of a stream, by name.", additionalProperties: {$ref: "#/components/schemas/Counts"}}

    Step:
      allOf:
        - $ref: "#/components/schemas/StepSummary"
        - type: object
          required: [index, input, output]
          properties:
            input: {description: "The pipeline before the step, with large parts cut short."}
            output: {description: "The pipeline after it, likewise."}
            index: {type: integer, description: Its position in the history. It can serve as a `cursor`.}

    Steps:
      type: object
      required: [steps, next]
      properties:
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
        next: *next

    Case:
      type: object
      required: [flow, file, case]
      properties:
        flow: {type: string}
        file: {type: string, description: "The flow's file, from the project's folder."}
        case: {type: string, description: "YAML: one item for a list of `cases`."}

    Span:
      type: object
      description: Bytes of the source, as UTF-8.
      required: [start, end]
      properties:
        start: {type: integer}
        end: {type: integer}

    Field:
      type: object
      required: [name, type, optional]
      properties:
        name: {type: string}
        type: {type: string, enum: [any, string, int, number, boolean, object, array, bytes]}
        optional: {type: boolean}

    Trigger:
      type: object
      description: As the flow has it.
      required: [type]
      properties:
        type: {type: string}
        method: {type: string}
        path: {type: string}
        auth: {}
        respond: {type: string, enum: [output, accepted]}
        idempotencyKey: {description: An expression.}
        schedule: {type: string}
        zone: {type: string}
        every: &duration {type: [string, number], description: "Milliseconds, or text such as `30s`."}
        missed: {type: string, enum: [skip, latest, all]}
        pattern: {type: string}
        marker: {type: string}
        stableFor: *duration
        input: *anyObject
      additionalProperties: true

    FlowSummary:
      type: object
      required: [id, version, file, description, durable, input, output, triggers, errors, warnings]
      properties:
        id: {type: string}
        version: {type: string}
        file: &file {type: string, description: Its path in the project.}
        description: *maybeText
        durable: {type: boolean}
        input: &fields {type: [array, "null"], description: Null if the flow declares none., items: {$ref: "#/components/schemas/Field"}}
        output: *fields
        triggers: {type: array, items: {$ref: "#/components/schemas/Trigger"}}
        errors: {type: integer, description: "In its file as that is now, which an older version may be serving for."}
        warnings: {type: integer}

    Flow:
      allOf:
        - $ref: "#/components/schemas/FlowSummary"
        - type: object
          required: [source, translation, diagnostics]
          properties:
            source: {type: string, description: The text of this version.}
            translation: &translation {type: [string, "null"], description: "Another product's flow as a Weir flow."}
            diagnostics: &diagnostics
              type: array
              description: Those of the file as it is now. At most 100, with errors first.
              items: {$ref: "#/components/schemas/Diagnostic"}

    Flows:
      type: object
      required: [flows]
      properties:
        flows: {type: array, items: {$ref: "#/components/schemas/FlowSummary"}}

    Diagnostic:
      type: object
      required: [code, severity, message, hint, line, span]
      properties:
        code: {type: string}
        severity: {type: string, enum: [error, warning]}
        message: {type: string}
        hint: *maybeText
        line: {type: integer, minimum: 1}
        span: {$ref: "#/components/schemas/Span"}

    Report:
      type: object
      required: [file, source, diagnostics]
      properties:
        file: *file
        source: {type: string}
        diagnostics: *diagnostics

    Reports:
      type: object
      required: [files]
      properties:
        files: {type: array, items: {$ref: "#/components/schemas/Report"}}

    Operation:
      type: object
      required: [name, flow, oneWay, starts, open]
      properties:
        name: {type: string}
        flow: {type: string, description: The flow that takes it.}
        oneWay: {type: boolean}
        starts: {type: boolean, description: Whether it can start a run.}
        open: {type: boolean, description: Whether it needs no token.}

    Endpoint:
      type: object
      required: [service, url, operations]
      properties:
        service: {type: string}
        url: {type: string, description: "A path of this server. With `?wsdl`, it gives the WSDL."}
        operations: {type: array, items: {$ref: "#/components/schemas/Operation"}}

    Package:
      type: object
      required: [name, version, origin, flows, endpoints, warnings]
      properties:
        name: {type: string}
        version: {type: string}
        origin: {type: string, enum: [project, upload]}
        flows: {type: array, items: {type: string}}
        endpoints: {type: array, items: {$ref: "#/components/schemas/Endpoint"}}
        warnings: {type: array, items: {$ref: "#/components/schemas/Report"}}

    Packages:
      type: object
      required: [packages]
      properties:
        packages: {type: array, items: {$ref: "#/components/schemas/Package"}}

    Sample:
      type: object
      required: [url, headers, body]
      properties:
        url: {type: string}
        headers: {type: object, additionalProperties: {type: string}}
        body: {type: string}

    RunEvent:
      type: object
      required: [run, flow, status, error]
      properties:
        run: *id
        flow: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        error: *error

    StepEvent:
      type: object
      required: [run, step]
      properties:
        run: *id
        step: {$ref: "#/components/schemas/StepSummary"}

    ProgressEvent:
      type: object
      required: [run, components]
      properties:
        run: *id
        components: &components {type: array, items: {$ref: "#/components/schemas/Component"}}

    DeployedEvent:
      type: object
      required: [flows]
      properties:
        flows: {type: integer, description: How many are served now.}

    Counts:
      type: object
      required: [in, out, errors]
      properties:
        in: {type: integer}
        out: {type: integer}
        errors: {type: integer}

    Component:
      allOf:
        - $ref: "#/components/schemas/Counts"
        - type: object
          required: [name, pending, read]
          properties:
            name: {type: string}
            pending: {type: integer}
            read: {type: [number, "null"], description: "From 0 to 1, for a source that knows its size."}

    Tally:
      type: object
      required: [count, skipped, failed, retries, ms, ways, index, last]
      properties:
        count: {type: integer}
        skipped: {type: integer}
        failed: {type: integer}
        retries: {type: integer}
        ms: {type: number}
        ways: {type: array, description: The states that a state went on to., items: {type: string}}
        index: {type: integer, description: The position of `last` in the history.}
        last: {$ref: "#/components/schemas/StepSummary"}

    Tallies:
      type: object
      required: [tallies, end, more]
      properties:
        tallies: {type: array, items: {$ref: "#/components/schemas/Tally"}}
        end: {type: integer, description: Where the next stretch starts.}
        more: {type: boolean, description: Whether there may be one already.}

    Pauses:
      type: object
      description: Before which steps of its own flow a run waits to be continued. Steps in a stream never do.
      additionalProperties: false
      properties:
        step: {type: boolean, description: Before every step.}
        breakpoints: {type: array, items: *path}

    Position:
      type: object
      required: [steps, pipeline, signals, components]
      properties:
        steps:
          type: array
          description: Those under way.
          items:
            type: object
            required: [flow, path, paused]
            properties: {flow: {type: string}, path: *path, paused: {type: boolean}}
        pipeline: {description: "What the first paused step is about to get, with large parts cut short."}
        signals: {type: array, description: Those that a step waits for., items: {type: string}}
        components: *components

    File:
      type: object
      required: [file, text, revision]
      properties:
        file: *file
        text: {type: string, description: With its byte order mark and its line ends.}
        revision: {type: string}

    Checked:
      type: object
      required: [flow, translation, diagnostics]
      properties:
        flow: {type: string, description: Its id.}
        translation: *translation
        diagnostics: {type: array, items: {$ref: "#/components/schemas/Diagnostic"}}

    Trial:
      type: object
      required: [text]
      properties:
        text: {type: string}
        template: {type: boolean, description: "Whether it is text with `${...}` in it."}
        pipeline: {}
        input: {description: "`$$.input`"}

    Preview:
      type: object
      required: [value, error]
      properties:
        value: {description: With large parts cut short.}
        error: *maybeText

    Shape:
      type: object
      description: What a key accepts.
      required: [kind]
      properties:
        kind:
          type: string
          enum: [data, text, template, expression, flag, number, count, duration, step, component, choice, list, entries, record, either]
        words: {type: array, description: Of a `choice`., items: {type: string}}
        item: {$ref: "#/components/schemas/Shape"}
        members: &members {type: array, items: {$ref: "#/components/schemas/Member"}}
        shapes: {type: array, description: Of an `either`., items: {$ref: "#/components/schemas/Shape"}}

    Member:
      type: object
      required: [key, required, description, shape]
      properties:
        key: {type: string}
        required: {type: boolean}
        description: {type: string}
        shape: {$ref: "#/components/schemas/Shape"}

    Connection:
      type: object
      required: [name, type]
      properties: {name: {type: string}, type: {type: string}}

    Connections:
      type: object
      required: [connections]
      properties:
        connections: {type: array, items: {$ref: "#/components/schemas/Connection"}}

    Tested:
      type: object
      required: [reached, error, ms]
      properties:
        reached: {type: [string, "null"], description: "What has answered, in a few words. Null if the test has failed."}
        error:
          type: [object, "null"]
          required: [code, message]
          properties: {code: {type: string}, message: {type: string}}
        ms: {type: number}

    Service:
      type: object
      required: [name, summary, inputs, results]
      properties:
        name: {type: string}
        summary: {type: string}
        inputs:
          type: array
          items:
            allOf:
              - $ref: "#/components/schemas/Field"
              - type: object
                required: [summary, automatic, connections]
                properties:
                  summary: {type: string}
                  automatic: {type: boolean, description: Whether the pipeline may supply it.}
                  connections: {type: array, description: The types of connection that it can name., items: {type: string}}
        results:
          type: array
          items: {type: object, required: [name, summary], properties: {name: {type: string}, summary: {type: string}}}

    Catalog:
      type: object
      required: [editing, flow, common, component, steps, services, functions, context]
      properties:
        editing: {type: boolean, description: Whether the server lets files be changed.}
        flow: *members
        common: *members
        component: *members
        steps:
          type: array
          items:
            type: object
            required: [type, description, members]
            properties: {type: {type: string}, description: {type: string}, members: *members}
        services: {type: array, items: {$ref: "#/components/schemas/Service"}}
        functions:
          type: array
          items:
            type: object
            required: [name, signature, summary]
            properties: {name: {type: string}, signature: {type: string}, summary: {type: string}}
        context: {type: array, description: The paths that start with `$$`., items: {type: string}}
