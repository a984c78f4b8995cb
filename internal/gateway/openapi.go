package gateway

import (
	_ "embed"
	"encoding/json"
	"maps"
	"net/http"
	"sync"

	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

// ownRoutes lacks what OpenAPI takes from the hub's document.
//
//go:embed openapi.json
var ownRoutes string

type document struct {
	OpenAPI    string                    `json:"openapi"`
	Info       any                       `json:"info"`
	Security   any                       `json:"security"`
	Paths      map[string]map[string]any `json:"paths"`
	Components map[string]map[string]any `json:"components"`
}

// openAPI describes our own routes and those of the hub's that we relay.
var openAPI = sync.OnceValue(func() *document {
	var ours, hubs document
	_, _ = json.Unmarshal([]byte(ownRoutes), &ours), json.Unmarshal([]byte(wire.OpenAPI), &hubs) // a test reads the result
	for path, item := range hubs.Paths {
		_, get := hubRoutes["GET "+path]
		if _, post := hubRoutes["POST "+path]; get || post || path == "/v1/events" {
			item["parameters"] = []map[string]string{{"$ref": "#/components/parameters/name"}}
			ours.Paths[hubPrefix+path] = item
		}
	}
	for section, shared := range hubs.Components {
		maps.Copy(shared, ours.Components[section])
		ours.Components[section] = shared
	}
	return &ours
})

func serveOpenAPI(w http.ResponseWriter, _ *http.Request) error {
	return web.Reply(w, http.StatusOK, openAPI())
}
