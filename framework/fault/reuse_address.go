package fault

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
	"github.com/netdrill/netdrill/framework/profile"
)

func init() {
	declare(Declaration{
		Name:         "reuse-address",
		Needs:        profile.NodeShell,
		Reach:        Momentary,
		Recovery:     programmingDeadline,
		OfRemovedPod: ReuseAddress,
	})
}

// ReuseAddress has a deleted pod's node give that pod's address to its next one, as it would anyway sooner or later.
// Only that pod's address can prove it, so that is the scenario's to check.
func ReuseAddress(of model.Pod) Fault { return reuseAddress{of} }

type reuseAddress struct{ pod model.Pod }

func (r reuseAddress) String() string { return "handing out the address of " + r.pod.Name + " again" }

func (r reuseAddress) Extent() history.Extent {
	return history.Extent{Node: r.pod.Node, Breaks: history.NoPart}
}

func (r reuseAddress) Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(r.pod.Node)
	if err != nil {
		return time.Time{}, err
	}
	// The host-local plugin keeps a file for each address in use, and hands out the first free one after the last.
	stateDir, err := node.Shell(ctx, `shopt -s nullglob; for last in {/var/lib/cni/networks,/run/cni-ipam-state}/*/last_reserved_ip.0; do dirname "$last"; done`)
	if err != nil {
		return time.Time{}, err
	}
	if stateDir == "" {
		return time.Time{}, fmt.Errorf("%w: it needs address reuse, and the pods' addresses do not come from host-local", ErrUnsupported)
	}
	err = cluster.Await(ctx, "the address to be free", func(ctx context.Context) error {
		for i, address := range r.pod.Addresses() {
			const rewind = `[ ! -e "$1/$2" ]; printf %s "$3" > "$1/last_reserved_ip.$4"`
			if _, err := node.Shell(ctx, rewind, stateDir, address.String(), address.Prev().String(), strconv.Itoa(i)); err != nil {
				return err
			}
		}
		return nil
	})
	return history.Now(), err
}

func (reuseAddress) Heal(context.Context, *cluster.Cluster) (time.Time, error) {
	return history.Now(), nil
}
