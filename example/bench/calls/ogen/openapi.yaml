# The tools of ../orders, for ogen.
openapi: 3.0.3
info: {title: orders, version: "1"}
paths:
  /refund:
    post:
      operationId: quoteRefund
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Refund"}}}}
      responses: {"200": {description: ok, content: {application/json: {schema: {$ref: "#/components/schemas/RefundQuote"}}}}}
  /order:
    post:
      operationId: quoteOrder
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}}
      responses: {"200": {description: ok, content: {application/json: {schema: {$ref: "#/components/schemas/OrderQuote"}}}}}
  /drawing:
    post:
      operationId: echoDrawing
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Drawing"}}}}
      responses: {"200": {description: ok, content: {application/json: {schema: {$ref: "#/components/schemas/Drawing"}}}}}
  /plan:
    post:
      operationId: echoPlan
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Plan"}}}}
      responses: {"200": {description: ok, content: {application/json: {schema: {$ref: "#/components/schemas/Plan"}}}}}
  /readings:
    post:
      operationId: countReadings
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Readings"}}}}
      responses: {"200": {description: ok, content: {application/json: {schema: {$ref: "#/components/schemas/Count"}}}}}
components:
  schemas:
    Readings:
      type: object
      additionalProperties: false
      required: [readings]
      properties:
        readings:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [value, place]
            properties:
              value: {type: number}
              samples: {type: integer, format: int64, minimum: 1}
              place: {type: string, maxLength: 40}
    Count:
      type: object
      required: [count]
      properties:
        count: {type: integer, format: int64}
    Refund:
      type: object
      additionalProperties: false
      required: [order_id, amount_cents, idempotency_key]
      properties:
        order_id: {type: string, pattern: "^ord_[a-z0-9]{12}$"}
        amount_cents: {type: integer, format: int64, minimum: 1}
        idempotency_key: {type: string}
        reason: {type: string, maxLength: 500}
    RefundQuote:
      type: object
      required: [status, refund_id, replayed]
      properties:
        status: {type: string}
        refund_id: {type: string}
        replayed: {type: boolean}
    Order:
      type: object
      additionalProperties: false
      required: [order_id, currency, address, items]
      properties:
        order_id: {type: string, pattern: "^ord_[a-z0-9]{12}$"}
        currency: {type: string, enum: [USD, EUR, GBP]}
        priority: {type: string, enum: [standard, express, overnight], default: standard}
        gift: {type: boolean, default: false}
        notes: {type: string, maxLength: 1000}
        address: {$ref: "#/components/schemas/Address"}
        items: {type: array, minItems: 1, maxItems: 1000, items: {$ref: "#/components/schemas/Item"}}
    Address:
      type: object
      additionalProperties: false
      required: [name, line1, city, postal_code, country]
      properties:
        name: {type: string, minLength: 1, maxLength: 100}
        line1: {type: string, minLength: 1, maxLength: 200}
        line2: {type: string, maxLength: 200}
        city: {type: string, minLength: 1, maxLength: 100}
        postal_code: {type: string, minLength: 3, maxLength: 10}
        country: {type: string, enum: [US, CA, GB, DE, FR]}
    Item:
      type: object
      additionalProperties: false
      required: [sku, name, unit_price_cents, category]
      properties:
        sku: {type: string, pattern: "^SKU-[A-Z0-9]{8}$"}
        name: {type: string, minLength: 1, maxLength: 120}
        quantity: {type: integer, format: int64, minimum: 1, maximum: 999, default: 1}
        unit_price_cents: {type: integer, format: int64, minimum: 0, maximum: 10000000}
        category: {type: string, enum: [book, home, toy, food, other]}
    OrderQuote:
      type: object
      required: [order_id, priority, item_count, total_cents]
      properties:
        order_id: {type: string}
        priority: {type: string}
        item_count: {type: integer, format: int64}
        total_cents: {type: integer, format: int64}
    Drawing:
      type: object
      additionalProperties: false
      properties:
        shapes: {type: array, items: {$ref: "#/components/schemas/Shape"}}
        points: {type: array, items: {type: number, minimum: -1000, maximum: 1000}}
        counts: {type: object, additionalProperties: {type: integer, format: int64, minimum: 0}}
        scripts: {type: array, items: {type: string}}
        pixels: {type: array, items: {type: array, items: {type: integer, format: int64, minimum: 0, maximum: 255}}}
        layers: {type: array, items: {$ref: "#/components/schemas/Layer"}}
    Layer:
      type: object
      additionalProperties: false
      required: [name, visible, origin]
      properties:
        name: {type: string}
        visible: {type: boolean}
        origin:
          type: object
          additionalProperties: false
          required: [x, "y"]
          properties:
            x: {type: integer, format: int64}
            "y": {type: integer, format: int64}
    Shape:
      oneOf: [{$ref: "#/components/schemas/Circle"}, {$ref: "#/components/schemas/Label"}]
      discriminator:
        propertyName: kind
        mapping: {circle: "#/components/schemas/Circle", label: "#/components/schemas/Label"}
    Circle:
      type: object
      additionalProperties: false
      required: [kind, radius]
      properties:
        kind: {type: string}
        radius: {type: number, minimum: 0, exclusiveMinimum: true}
    Label:
      type: object
      additionalProperties: false
      required: [kind, text]
      properties:
        kind: {type: string}
        text: {type: string, maxLength: 100000}
    Plan:
      type: object
      additionalProperties: false
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/Event"}}
        tasks: {type: array, items: {$ref: "#/components/schemas/Task"}}
        teams: {type: object, additionalProperties: {type: array, items: {type: string}}}
    Event:
      type: object
      additionalProperties: false
      required: [title, starts, minutes, room]
      properties:
        title: {type: string}
        starts: {type: string, format: date-time}
        minutes: {type: integer, format: int64, minimum: 1}
        room: {type: string, nullable: true}
    Task:
      type: object
      additionalProperties: false
      required: [title]
      properties:
        title: {type: string}
        done: {type: boolean}
        parts: {type: array, items: {$ref: "#/components/schemas/Task"}}
