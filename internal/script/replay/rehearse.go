package replay

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netdrill/netdrill/internal/script"
)

// rehearse asks the API server, without changing anything, whether it supports the values in every step's Services.
// A script that cannot reach its end is then refused before any of it is played.
func (p *play) rehearse(ctx context.Context, s script.Script) error {
	services := p.api.CoreV1().Services(p.namespaces[""])
	for i, step := range s.Steps {
		for _, action := range step.Actions {
			apply, isService := action.(script.ApplyService)
			if !isService {
				continue
			}
			service := apply.Service.DeepCopy()
			service.Namespace = ""
			_, err := services.Create(ctx, service, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			// Any other refusal may be of an address that is yet to be filled in, or of what only an update may have.
			if cause, unsupported := apierrors.StatusCause(err, metav1.CauseTypeFieldValueNotSupported); unsupported {
				return fmt.Errorf("%s:%d: the API server refused step %d, %s: %s: %s", s.Origin, step.Line, i+1, action, cause.Field, cause.Message)
			}
		}
	}
	return context.Cause(ctx)
}
