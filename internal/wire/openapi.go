package wire

import _ "embed"

// OpenAPI describes the hub's routes. The end-to-end tests hold every reply to it.
//
//go:embed openapi.json
var OpenAPI string
