// Package pi holds the extension that gives pi shunt's tools.
package pi

import _ "embed" // for the source

// Extension is one TypeScript file, which needs no package but pi's own.
//
//go:embed shunt.ts
var Extension string
