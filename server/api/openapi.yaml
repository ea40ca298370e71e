openapi: 3.0.3
info:
  title: weir
  version: "1"
  description: |
    Controls the queries of `weir serve`.

    Every request but the health checks needs `Authorization: Bearer TOKEN`. A viewer may use GET; all else needs an
    admin. There are no cookies, and no token is taken from a URL. The web page's own files, which hold no data, are
    served to anyone: the page asks for a token, and sends it in that header with `fetch`, also for the tail.

    Errors are `application/problem+json`. A query file with `outputs` is one query with several outputs; any other has
    one output, whose name is empty.
security:
  - token: []
paths:
  /healthz:
    get:
      operationId: health
      summary: Whether the process answers
      security: []
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
  /readyz:
    get:
      operationId: readiness
      summary: Whether the stored queries are loaded, and the daemon is not shutting down
      security: []
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
        "503": {$ref: "#/components/responses/Problem"}
  /metrics:
    get:
      operationId: metrics
      summary: Metrics in Prometheus's text format
      responses:
        "200":
          description: The metrics
          content:
            text/plain:
              schema: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  /openapi.json:
    get:
      operationId: openapi
      summary: This document
      responses:
        "200":
          description: The document
          content:
            application/json:
              schema: {type: object}
        default: {$ref: "#/components/responses/Problem"}
  /v1/info:
    get:
      operationId: info
      summary: The daemon, and the caller's role
      responses:
        "200":
          description: The facts
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Info"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/validate:
    post:
      operationId: validate
      summary: Validate and plan a query file, without running it
      parameters:
        - $ref: "#/components/parameters/DefaultName"
        - $ref: "#/components/parameters/Folder"
      requestBody: {$ref: "#/components/requestBodies/QueryFile"}
      responses:
        "200":
          description: It is valid
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Validation"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "422": {$ref: "#/components/responses/Invalid"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sql:
    post:
      operationId: sql
      summary: Run batch SQL over the memory sinks' tables
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [sql]
              additionalProperties: false
              properties:
                sql: {type: string}
                limit: {type: integer, minimum: 0, maximum: 100000, default: 1000, description: The most rows to return}
            example: {sql: SELECT 1 AS one}
          text/plain:
            schema: {type: string}
      responses:
        "200":
          description: The result
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Table"}
        "422": {$ref: "#/components/responses/Invalid"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/queries:
    get:
      operationId: listQueries
      summary: List the queries, by name
      responses:
        "200":
          description: The queries
          content:
            application/json:
              schema:
                type: object
                required: [queries]
                properties:
                  queries: {type: array, items: {$ref: "#/components/schemas/Query"}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: submitQuery
      summary: Store a new query, and start it
      parameters:
        - $ref: "#/components/parameters/DefaultName"
        - $ref: "#/components/parameters/Folder"
      requestBody: {$ref: "#/components/requestBodies/QueryFile"}
      responses:
        "201": {$ref: "#/components/responses/Query"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "422": {$ref: "#/components/responses/Invalid"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/queries/{name}:
    parameters:
      - $ref: "#/components/parameters/Name"
    get:
      operationId: getQuery
      summary: A query's status and definition
      responses:
        "200": {$ref: "#/components/responses/Query"}
        "404": {$ref: "#/components/responses/NotFound"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putQuery
      summary: Replace a query, or make it
      description: >
        A replacement that is invalid, or does not fit the checkpoint, is refused while the old query keeps running.
        A query that was stopped stays stopped.
      parameters:
        - $ref: "#/components/parameters/Folder"
      requestBody: {$ref: "#/components/requestBodies/QueryFile"}
      responses:
        "200": {$ref: "#/components/responses/Query"}
        "201": {$ref: "#/components/responses/Query"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "422": {$ref: "#/components/responses/Invalid"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteQuery
      summary: Stop a query and forget it
      parameters:
        - name: delete_checkpoint
          in: query
          description: Whether its checkpoint goes too. A default checkpoint can be deleted even once its query is gone.
          schema: {type: boolean, default: false}
      responses:
        "204": {description: It is gone}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/queries/{name}/start:
    parameters:
      - $ref: "#/components/parameters/Name"
    post:
      operationId: startQuery
      summary: Start the outputs that are not running, or are waiting to restart
      responses:
        "200": {$ref: "#/components/responses/Query"}
        "404": {$ref: "#/components/responses/NotFound"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/queries/{name}/stop:
    parameters:
      - $ref: "#/components/parameters/Name"
    post:
      operationId: stopQuery
      summary: Stop after the running batch, and stay stopped across restarts
      responses:
        "200": {$ref: "#/components/responses/Query"}
        "404": {$ref: "#/components/responses/NotFound"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/queries/{name}/drain:
    parameters:
      - $ref: "#/components/parameters/Name"
    post:
      operationId: drainQuery
      summary: Read what is there, close every open window for good, and finish
      description: The reply waits for up to 5 seconds. If its state is still `draining`, the work goes on.
      responses:
        "200": {$ref: "#/components/responses/Query"}
        "404": {$ref: "#/components/responses/NotFound"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/queries/{name}/progress:
    parameters:
      - $ref: "#/components/parameters/Name"
      - $ref: "#/components/parameters/Output"
    get:
      operationId: lastProgress
      summary: The last batch, as Spark's `lastProgress`
      responses:
        "200":
          description: Null before the first batch
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Progress"}
        "404": {$ref: "#/components/responses/NotFound"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/queries/{name}/progress/recent:
    parameters:
      - $ref: "#/components/parameters/Name"
      - $ref: "#/components/parameters/Output"
    get:
      operationId: recentProgress
      summary: The last 100 batches, oldest first, as Spark's `recentProgress`
      responses:
        "200":
          description: The batches
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Progress"}}
        "404": {$ref: "#/components/responses/NotFound"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/queries/{name}/plan:
    parameters:
      - $ref: "#/components/parameters/Name"
      - $ref: "#/components/parameters/Output"
    get:
      operationId: plan
      summary: The operators, with their rows and time in the current or last run
      responses:
        "200":
          description: The plan. It is empty for a query that has not been planned since the daemon started.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Plan"}
        "404": {$ref: "#/components/responses/NotFound"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/queries/{name}/tail:
    parameters:
      - $ref: "#/components/parameters/Name"
      - $ref: "#/components/parameters/Output"
    get:
      operationId: tail
      summary: The rows of each batch that is committed from now on, as server-sent events
      description: >
        Each row is an unnamed event with the data `{"batch":0,"row":{...}}`, where the row is as the JSON sink writes
        it. A reader never slows the query: rows that it is too slow for are left out, and an event `skipped` with the
        data `{"rows":N}` counts them. The stream ends with an event `end`, whose data is `{}`, when the query stops,
        finishes, fails for good or is deleted. Lines that start with a colon keep the connection alive.
      parameters:
        - name: limit
          in: query
          description: End after this many rows
          schema: {type: integer, minimum: 1, maximum: 1000000000}
        - name: timeout
          in: query
          description: End after this many seconds
          schema: {type: integer, minimum: 0, maximum: 1000000000}
      responses:
        "200":
          description: The events
          content:
            text/event-stream: {}
        "404": {$ref: "#/components/responses/NotFound"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/queries/{name}/state:
    parameters:
      - $ref: "#/components/parameters/Name"
      - $ref: "#/components/parameters/Output"
    get:
      operationId: state
      summary: Look up a running query's state by key, between two batches
      parameters:
        - name: key
          in: query
          description: Values of the key's first columns, in order, passing over structs such as `window`
          schema: {type: array, items: {type: string}}
        - name: where
          in: query
          description: "`COLUMN=VALUE`, for a column of the key or a field of one, such as `window.start`"
          schema: {type: array, items: {type: string, pattern: "="}}
        - name: operator
          in: query
          description: The `id` of one stateful operator. The default is all whose key suits the question.
          schema: {type: integer, minimum: 0, maximum: 1000000000}
        - name: limit
          in: query
          description: The most rows for each operator
          schema: {type: integer, minimum: 1, maximum: 10000, default: 100}
      responses:
        "200":
          description: What each stateful operator holds for the key
          content:
            application/json:
              schema: {$ref: "#/components/schemas/State"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "422": {$ref: "#/components/responses/Invalid"}
        default: {$ref: "#/components/responses/Problem"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    Name:
      name: name
      in: path
      required: true
      schema: {$ref: "#/components/schemas/Name"}
      example: ticks
    DefaultName:
      name: name
      in: query
      description: The name, for a file that gives none
      schema: {$ref: "#/components/schemas/Name"}
    Folder:
      name: folder
      in: query
      description: >
        Where the file's relative paths start, if that lies under one of the daemon's roots. The default is that of the
        query being replaced, or else the first root.
      schema: {type: string}
    Output:
      name: output
      in: query
      description: One of the file's `outputs`. The default is the first.
      schema: {type: string}
  requestBodies:
    QueryFile:
      required: true
      description: A query file
      content:
        application/json:
          schema: {type: object}
          example:
            name: ticks
            sources:
              ticks: {format: rate}
            sql: SELECT value % 3 AS k, count(*) AS n FROM ticks GROUP BY 1
            output_mode: complete
            trigger: {processing_time: 1 second}
            sink: {format: memory}
        application/yaml:
          schema: {type: object}
  responses:
    Healthy:
      description: It is
      content:
        application/json:
          schema:
            type: object
            required: [status]
            properties:
              status: {type: string, enum: [ok]}
    Query:
      description: The query, with its `definition`
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Query"}
    Problem:
      description: >
        400 for a malformed request, 401 without a known token, 403 for a viewer, 413 or 431 for a request that is too
        large, 503 when the daemon is busy or is shutting down, and 500 for a fault of its own.
      content: &problem
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Forbidden:
      description: The caller is a viewer, or the query needs what the daemon's configuration does not allow
      content: *problem
    NotFound:
      description: There is no such query or output
      content: *problem
    Conflict:
      description: >
        The name or the checkpoint is another query's, the query does not fit its checkpoint, it belongs to the folder
        of query files, or it is not running
      content: *problem
    Invalid:
      description: The request is well formed, but its query is wrong
      content: *problem
  schemas:
    Name: {type: string, pattern: "^[A-Za-z0-9_][A-Za-z0-9_.-]*$", minLength: 1, maxLength: 128}
    Count: {type: integer, minimum: 0}
    Problem:
      type: object
      required: [type, title, status, detail, code]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        detail: {type: string, description: "The whole message: place, code, cause, the line with a caret, and help"}
        code: {type: string, example: UNRESOLVED_COLUMN}
        line: {type: integer, description: "In the request's body, from 1"}
        column: {type: integer}
    Info:
      type: object
      required: [version, role, started_at, threads]
      properties:
        version: {type: string}
        role: {type: string, enum: [viewer, admin]}
        started_at: {type: string, format: date-time}
        threads: {$ref: "#/components/schemas/Count"}
    QueryState:
      type: string
      enum: [starting, running, standby, restarting, draining, stopping, stopped, finished, failed]
      description: >
        `standby`: another process holds the checkpoint. `restarting`: it failed, and will be tried again. `failed`: a
        retry cannot help. A query with several outputs has the state of the one that most needs attention.
    Failure:
      type: object
      nullable: true
      description: The last error. It stays after a restart has succeeded, until the query is started or replaced.
      required: [code, message, at]
      properties:
        code: {type: string}
        message: {type: string}
        at: {type: string, format: date-time}
    Status:
      type: object
      description: Counts are since the daemon started.
      required: [name, state, waiting_for, error, restarts, batches, input_rows, output_rows, late_rows, bad_rows,
                 state_rows, state_bytes, watermark, input_rows_per_second, last_batch_at, last_batch_seconds]
      properties:
        name: {type: string}
        state: {$ref: "#/components/schemas/QueryState"}
        waiting_for: {type: array, items: {type: string}, description: "In words, such as the input that holds the watermark back"}
        error: {$ref: "#/components/schemas/Failure"}
        restarts: {$ref: "#/components/schemas/Count"}
        batches: {$ref: "#/components/schemas/Count"}
        input_rows: {$ref: "#/components/schemas/Count"}
        output_rows: {$ref: "#/components/schemas/Count"}
        late_rows: {$ref: "#/components/schemas/Count"}
        bad_rows: {$ref: "#/components/schemas/Count"}
        state_rows: {$ref: "#/components/schemas/Count"}
        state_bytes: {$ref: "#/components/schemas/Count"}
        watermark: {type: string, nullable: true}
        input_rows_per_second: {type: number, description: Of the last batch}
        last_batch_at: {type: string, format: date-time, nullable: true}
        last_batch_seconds: {type: number, nullable: true}
        cluster: {$ref: "#/components/schemas/Cluster"}
    Cluster:
      type: object
      description: Only in an output that runs in a cluster, once this worker has heard from the leader.
      required: [group, worker, members, tasks, repartitioned_bytes]
      properties:
        group: {type: string}
        worker: {type: string, description: The member that answers}
        members:
          type: array
          items:
            type: object
            required: [name, leader, tasks]
            properties:
              name: {type: string, example: "host:pid"}
              leader: {type: boolean}
              tasks: {type: array, items: {$ref: "#/components/schemas/Count"}}
        tasks:
          type: array
          items:
            type: object
            required: [id, member, partitions, first_key_group, last_key_group, lag_rows, state_rows]
            properties:
              id: {$ref: "#/components/schemas/Count"}
              member: {type: string, nullable: true}
              partitions: {type: array, items: {type: string, example: clicks-0}}
              first_key_group: {$ref: "#/components/schemas/Count"}
              last_key_group: {$ref: "#/components/schemas/Count"}
              lag_rows: {$ref: "#/components/schemas/Count"}
              state_rows: {$ref: "#/components/schemas/Count"}
        repartitioned_bytes: {$ref: "#/components/schemas/Count"}
    Query:
      description: Its figures are the sums of its outputs', with the earliest watermark and the latest batch.
      allOf:
        - $ref: "#/components/schemas/Status"
        - type: object
          required: [origin, notes, outputs]
          properties:
            origin: {type: string, enum: [api, folder], description: "One from the folder is changed or removed there"}
            notes: {type: array, items: {type: string}}
            outputs: {type: array, items: {$ref: "#/components/schemas/Status"}}
            definition:
              type: string
              description: >
                The query file, with `<redacted>` for each secret. It is left out of the list. A file that holds that
                word is refused.
    Validation:
      type: object
      required: [name, notes, outputs]
      properties:
        name: {type: string}
        notes: {type: array, items: {type: string}}
        outputs:
          type: array
          items:
            type: object
            required: [name, streaming, schema, plan]
            properties:
              name: {type: string}
              streaming: {type: boolean}
              schema: {type: string, example: "struct<city:string,flights:bigint>"}
              plan: {type: string}
    Table:
      type: object
      required: [columns, rows, truncated]
      properties:
        columns:
          type: array
          items:
            type: object
            required: [name, type]
            properties:
              name: {type: string}
              type: {type: string}
        rows: {type: array, items: {type: object}, description: "As the JSON sink writes them, but with nulls"}
        truncated: {type: boolean}
    Plan:
      type: object
      required: [operators]
      properties:
        operators:
          type: array
          description: The first gives the sink its rows. Each comes before its inputs.
          items:
            type: object
            required: [id, name, detail, inputs, rows, seconds]
            properties:
              id: {type: integer, description: Its place in this list}
              name: {type: string, example: Aggregate}
              detail: {type: string}
              inputs: {type: array, items: {type: integer}}
              rows: {type: integer, description: That it has given}
              seconds: {type: number, description: That all workers have spent in it}
    State:
      type: object
      required: [operators]
      properties:
        operators:
          type: array
          items:
            type: object
            allOf:
              - $ref: "#/components/schemas/Table"
              - required: [id, name, key]
                properties:
                  id: {type: integer}
                  name: {type: string, example: aggregate}
                  key: {type: array, items: {type: string}, description: The columns that make up the key}
    Progress:
      type: object
      nullable: true
      description: Spark's StreamingQueryProgress
      required: [id, runId, name, timestamp, batchId, batchDuration, numInputRows, inputRowsPerSecond,
                 processedRowsPerSecond, durationMs, eventTime, stateOperators, sources, sink]
      properties:
        id: {type: string}
        runId: {type: string}
        name: {type: string}
        timestamp: {type: string, format: date-time, description: When the batch started}
        batchId: {type: integer}
        batchDuration: {type: integer, description: Milliseconds}
        numInputRows: {type: integer}
        inputRowsPerSecond: {type: number}
        processedRowsPerSecond: {type: number}
        durationMs:
          type: object
          description: triggerExecution, and its phases, such as latestOffset, walCommit, addBatch and commitOffsets
          additionalProperties: {type: integer}
        eventTime:
          type: object
          description: The batch's avg, max and min, and the watermark, where there are any
          additionalProperties: {type: string}
        stateOperators:
          type: array
          items:
            type: object
            required: [operatorName, numRowsTotal, memoryUsedBytes, numRowsDroppedByWatermark]
            properties:
              operatorName: {type: string}
              numRowsTotal: {type: integer}
              numRowsUpdated: {type: integer}
              numRowsRemoved: {type: integer}
              memoryUsedBytes: {type: integer}
              numRowsDroppedByWatermark: {type: integer, description: "The whole query's, under its first operator"}
        sources:
          type: array
          items:
            type: object
            required: [description, startOffset, endOffset, numInputRows, inputRowsPerSecond, processedRowsPerSecond]
            properties:
              description: {type: string}
              startOffset: {}
              endOffset: {}
              metrics: {type: object, description: "rowsBehindLatest, if the source can tell", additionalProperties: {type: string}}
              numInputRows: {type: integer}
              inputRowsPerSecond: {type: number}
              processedRowsPerSecond: {type: number}
        sink:
          type: object
          required: [description, numOutputRows]
          properties:
            description: {type: string}
            numOutputRows: {type: integer}
