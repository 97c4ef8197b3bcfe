package profile

import (
	"fmt"
	"maps"

	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

// readValuesFiles lays Values over the contents of ValuesFiles, as Helm lays --set over --values.
func (c *CNI) readValuesFiles(written places) error {
	var values map[string]any
	reader := yamlfile.Reader{What: "a chart's values", MaxMiB: 4}
	for i, file := range c.ValuesFiles {
		key := yamlfile.Item("cni.valuesFiles", i)
		if err := exists(key, file); err != nil {
			return fmt.Errorf("%s: %w", written.of(at(key)), err)
		}
		documents, err := reader.ReadFile(file)
		if err != nil {
			return err
		}
		for _, document := range documents {
			var own map[string]any
			if err := yamlfile.Unmarshal(document, &own); err != nil {
				return fmt.Errorf("%s:%d: a chart's values must be keys and values", file, document.Line)
			}
			values = mergeValues(values, own)
		}
	}
	c.Values = mergeValues(values, c.Values)
	return nil
}

// mergeValues lays one set of a chart's values over another, as Helm does with several files of them.
func mergeValues(base, own map[string]any) map[string]any {
	if len(base) == 0 {
		return own
	}
	merged := maps.Clone(base)
	for key, value := range own {
		inherited, _ := merged[key].(map[string]any)
		if nested, isMap := value.(map[string]any); isMap {
			value = mergeValues(inherited, nested)
		}
		merged[key] = value
	}
	return merged
}
