package monitor

import (
	"fmt"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/netdrill/netdrill/internal/base/yamlfile"
)

const maxValuesMiB = 1

// Values are laid over the chart's own.
type Values map[string]any

// ReadValues merges values as Helm does: each file's over those before, and then each of some assignments, such as
// "controller.replicas=1".
func ReadValues(files, assignments []string) (Values, error) {
	values := Values{}
	reader := yamlfile.Reader{What: "the monitor's values", MaxMiB: maxValuesMiB}
	for _, file := range files {
		documents, err := reader.ReadFile(file)
		if err != nil {
			return nil, err
		}
		for _, document := range documents {
			var more map[string]any
			if err := yamlfile.Unmarshal(document, &more); err != nil {
				return nil, fmt.Errorf("%s must hold keys and their values, such as \"interval: 30s\": %w", file, err)
			}
			values = loader.MergeMaps(values, more)
		}
	}
	for _, assignment := range assignments {
		if err := strvals.ParseInto(assignment, values); err != nil {
			return nil, fmt.Errorf("--set %s: %w", assignment, err)
		}
	}
	return values, nil
}
