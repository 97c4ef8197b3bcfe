// Package manifest reads manifests, fills in their templates, and creates the objects in them.
package manifest

import (
	"bytes"
	"context"
	"encoding/json"
	"text/template"

	"sigs.k8s.io/e2e-framework/klient"
	"sigs.k8s.io/e2e-framework/klient/decoder"
)

// Render fills in a template. Its json function writes a value so that YAML reads it back as that value.
func Render(text string, values any) ([]byte, error) {
	functions := template.FuncMap{"json": func(value any) (string, error) {
		encoded, err := json.Marshal(value)
		return string(encoded), err
	}}
	parsed, err := template.New("manifest").Funcs(functions).Option("missingkey=error").Parse(text)
	if err != nil {
		return nil, err
	}
	var rendered bytes.Buffer
	err = parsed.Execute(&rendered, values)
	return rendered.Bytes(), err
}

// Create creates each object of a manifest.
func Create(ctx context.Context, client klient.Client, manifest []byte, options ...decoder.DecodeOption) error {
	return decoder.DecodeEach(ctx, bytes.NewReader(manifest), decoder.CreateHandler(client.Resources()), options...)
}
