package during

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/netdrill/netdrill/fixtures"
	"github.com/netdrill/netdrill/fixtures/agent/tether"
	"github.com/netdrill/netdrill/framework/check"
	"github.com/netdrill/netdrill/framework/drill"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
)

const (
	canaryName = "canary"
	moveEvery  = 5 * time.Second
	// remembered is how long a move is kept for the samples of a client that could not report.
	remembered = 2 * tether.Patience
)

func canaryService(options ...fixtures.ServiceOption) *corev1.Service {
	port := corev1.ServicePort{Name: "tcp", Port: fixtures.TCPPort, TargetPort: intstr.FromInt(fixtures.FirstCanaryPort)}
	return fixtures.Service(app, append(options, fixtures.Named(canaryName), fixtures.Ports(port))...)
}

// move is one change of the canary's target port.
type move struct {
	port uint16
	// began is when it was first asked for. due, by when every node must follow, is zero until the EndpointSlices show it.
	began, due time.Time
}

// canary moves a Service among the ports of its backends, which takes no new pod. A node whose rules are stale, or left over from
// another proxy, goes on using an old port.
type canary struct {
	drill     *drill.Drill
	deadlines profile.Deadlines

	mu    sync.Mutex
	moves []move
	made  int
	// reconnected is by when the proxies must be back from the API server's last failure.
	reconnected time.Time
}

func newCanary(d *drill.Drill) *canary {
	now := history.Now()
	return &canary{drill: d, deadlines: d.Cluster.Profile.Deadlines(), moves: []move{{port: fixtures.FirstCanaryPort, began: now, due: now}}}
}

// advance begins a move if it is time for one, and sees the latest through. inUse are the ports that clients last reached.
func (c *canary) advance(ctx context.Context, inUse []uint16) error {
	latest := c.begin(history.Now(), inUse)
	if !latest.due.IsZero() {
		return nil
	}
	if err := c.write(ctx, latest.port); err != nil {
		return err
	}
	list, err := c.drill.API.DiscoveryV1().EndpointSlices(c.drill.Namespace).List(ctx, metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + canaryName})
	if err != nil {
		return err
	}
	behind := func(slice discoveryv1.EndpointSlice) bool {
		return len(slice.Ports) == 0 || *slice.Ports[0].Port != int32(latest.port)
	}
	if len(list.Items) > 0 && !slices.ContainsFunc(list.Items, behind) {
		c.shown(history.Now())
	}
	return nil
}

// begin returns the latest move, which may be a new one. That passes over ports at which a node has stuck, as it would seem to follow.
func (c *canary) begin(now time.Time, inUse []uint16) move {
	c.mu.Lock()
	defer c.mu.Unlock()
	latest := c.moves[len(c.moves)-1]
	if latest.due.IsZero() || now.Sub(latest.began) < moveEvery {
		return latest
	}
	next := move{port: latest.port, began: now}
	for range fixtures.CanaryPorts - 1 {
		next.port = fixtures.FirstCanaryPort + (next.port-fixtures.FirstCanaryPort+1)%fixtures.CanaryPorts
		if !slices.Contains(inUse, next.port) {
			break
		}
	}
	for len(c.moves) > 1 && now.Sub(c.moves[1].due) > remembered {
		c.moves = slices.Delete(c.moves, 0, 1)
	}
	c.moves = append(c.moves, next)
	return next
}

func (c *canary) write(ctx context.Context, port uint16) error {
	services := c.drill.API.CoreV1().Services(c.drill.Namespace)
	service, err := services.Get(ctx, canaryName, metav1.GetOptions{})
	if err != nil || service.Spec.Ports[0].TargetPort.IntVal == int32(port) {
		return err
	}
	fixtures.TCPTargetPort(int32(port))(service)
	_, err = services.Update(ctx, service, metav1.UpdateOptions{})
	return err
}

func (c *canary) shown(at time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.made++
	c.moves[len(c.moves)-1].due = later(at.Add(c.deadlines.ProxyReplaced().Limit), c.reconnected)
}

// allowForAPI gives the proxies time to come back to an API server that has just failed. A move that was overdue stays so.
func (c *canary) allowForAPI(failed time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reconnected = failed.Add(c.deadlines.Reconnect.Limit)
	for i, m := range c.moves {
		if m.due.After(failed) {
			c.moves[i].due = later(m.due, c.reconnected)
		}
	}
}

// wanted returns what a probe may get, from a client that last reached the canary at a port.
func (c *canary) wanted(sample history.Sample, reached uint16) check.Wanted {
	c.mu.Lock()
	defer c.mu.Unlock()
	var wanted check.Wanted
	for _, m := range slices.Backward(c.moves) {
		if m.began.After(sample.End()) {
			continue
		}
		wanted.Ports = append(wanted.Ports, m.port)
		wanted.Changed = m.began
		if !m.due.IsZero() && sample.Start.After(m.due) {
			break
		}
	}
	wanted.MayFail = slices.Index(wanted.Ports, reached) > 0
	return wanted
}

// movedTo returns when the last move to a port began.
func (c *canary) movedTo(port uint16) (began time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range c.moves {
		if m.port == port {
			began = m.began
		}
	}
	return began
}

func (c *canary) firstShownSince(since time.Time) (move, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.moves, func(m move) bool { return m.began.After(since) && !m.due.IsZero() }); i >= 0 {
		return c.moves[i], nil
	}
	return move{}, errors.New("its EndpointSlices do not show one")
}

func (c *canary) count() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.made
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
