package monitor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/kube"
	"github.com/netdrill/netdrill/internal/monitor/controller"
	"github.com/netdrill/netdrill/internal/monitor/health"
)

const statusTimeout = 20 * time.Second

// Status asks the leading controller itself, so an old answer cannot be taken for a new one. The way there is through
// kubelet, and needs no Service.
func (m Monitor) Status(ctx context.Context) (health.Status, error) {
	ctx, cancel := cluster.WithTimeout(ctx, statusTimeout)
	defer cancel()
	leader, err := m.leader(ctx)
	if err != nil {
		return health.Status{}, err
	}
	status, err := m.ask(ctx, leader)
	if err != nil {
		return health.Status{}, fmt.Errorf("ask the controller %s: %w", leader, err)
	}
	return status, nil
}

func (m Monitor) leader(ctx context.Context) (pod string, err error) {
	lease, err := m.API.CoordinationV1().Leases(m.Namespace).Get(ctx, controller.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return "", fmt.Errorf("there is no monitor in the namespace %s", m.Namespace)
	} else if err != nil {
		return "", err
	}
	pods, err := m.controllerPods(ctx)
	if err != nil {
		return "", err
	}
	holder := ptr.Deref(lease.Spec.HolderIdentity, "")
	if slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Name == holder && cluster.PodReady(&pod) }) {
		return holder, nil
	}
	reasons := []string{"no controller leads"}
	for _, pod := range pods {
		if !cluster.PodReady(&pod) {
			reasons = append(reasons, fmt.Sprintf("%s is not ready: %s", pod.Name, kube.WhyNotStarted(pod)))
		}
	}
	return "", errors.New(strings.Join(reasons, "; "))
}

func (m Monitor) ask(ctx context.Context, pod string) (status health.Status, err error) {
	address, err := kube.Forward(ctx, m.API, m.Namespace, pod, controller.Port)
	if err != nil {
		return status, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address.String()+controller.StatusPath, nil)
	if err != nil {
		return status, err
	}
	request.Close = true
	response, err := new(http.Transport).RoundTrip(request)
	if err != nil {
		return status, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return status, errors.New("it has not begun to lead, or has just stopped")
	}
	if err := json.NewDecoder(response.Body).Decode(&status); err != nil {
		return status, err
	}
	if status.SchemaVersion != health.SchemaVersion {
		return status, fmt.Errorf("its status is of version %d, and this netdrill reads version %d", status.SchemaVersion, health.SchemaVersion)
	}
	return status, nil
}
