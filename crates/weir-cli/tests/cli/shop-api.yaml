openapi: 3.1.0
info: {title: Shop, version: "1"}
paths:
  /orders/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: integer}}]
    put:
      operationId: putOrder
      summary: Replaces an order
      parameters:
        - {name: mode, in: query, schema: {type: string, enum: [fast, safe]}}
        - {name: timeout, in: query, explode: false, schema: {type: array, items: {type: integer}}}
        - $ref: "#/components/parameters/Tenant"
        - {name: session, in: cookie, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/xml: {}
          application/json: {schema: {$ref: "#/components/schemas/Order"}}
      responses:
        200: {description: Done, content: {application/json: {}}}
  /notes/{name}:
    post:
      requestBody:
        content:
          application/x-www-form-urlencoded:
            encoding: {meta: {style: deepObject, explode: true}}
components:
  parameters:
    Tenant: {name: X-Tenant, in: header, required: true, schema: {type: string}}
  schemas:
    Stored: {type: object, required: [id], properties: {id: {type: integer, readOnly: true}}}
    Order:
      allOf:
        - $ref: "#/components/schemas/Stored"
        - required: [total]
          properties:
            total: {type: number}
            parent: {anyOf: [{$ref: "#/components/schemas/Order"}, {type: "null"}]}
            lines:
              type: array
              items: {type: object, additionalProperties: false, properties: {sku: {type: string}}}
