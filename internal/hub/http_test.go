package hub

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes/lanetest"
	"shed-ext-rc/internal/wire"
)

func TestOpenAPINamesEveryRoute(t *testing.T) {
	var documented []string
	for path, methods := range gjson.Get(wire.OpenAPI, "paths").Map() {
		for method := range methods.Map() {
			documented = append(documented, strings.ToUpper(method)+" "+path)
		}
	}
	slices.Sort(documented)
	lanetest.Same(t, documented, slices.Sorted(maps.Keys(new(hub).handlers())))
}
