package rig

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
)

// An API is an OpenAPI document that replies are held to.
type API struct{ router routers.Router }

// LoadAPI checks a document. Unlike a client, the API allows no field that the
// document leaves out.
func LoadAPI(document string) (*API, error) {
	doc, err := openapi3.NewLoader().LoadFromData([]byte(document))
	if err != nil {
		return nil, err
	}
	for _, path := range doc.Paths.Map() {
		for _, operation := range path.Operations() {
			for _, response := range operation.Responses.Map() {
				for _, content := range response.Value.Content {
					closeObjects(content.Schema)
				}
			}
		}
	}
	router, err := legacy.NewRouter(doc)
	return &API{router}, err
}

func closeObjects(schema *openapi3.SchemaRef) {
	if schema == nil || schema.Value == nil {
		return
	}
	for _, property := range schema.Value.Properties {
		schema.Value.AdditionalProperties.Has = new(false)
		closeObjects(property)
	}
	for _, choice := range schema.Value.OneOf {
		closeObjects(choice)
	}
	closeObjects(schema.Value.Items)
	closeObjects(schema.Value.AdditionalProperties.Schema)
}

// Check says how a reply departs from the document, if it does.
func (api *API) Check(response *http.Response, body string) error {
	route, params, err := api.router.FindRoute(response.Request)
	if response.StatusCode >= 300 && (err != nil || !strings.Contains(response.Header.Get("Content-Type"), "json")) {
		return nil // no such route
	}
	if err == nil {
		input := &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{Request: response.Request, Route: route, PathParams: params},
			Status:                 response.StatusCode, Header: response.Header,
		}
		err = openapi3filter.ValidateResponse(context.Background(), input.SetBodyBytes([]byte(body)))
	}
	if err != nil {
		return fmt.Errorf("%s %s does not fit the OpenAPI document: %w", response.Request.Method, response.Request.URL.Path, err)
	}
	return nil
}
