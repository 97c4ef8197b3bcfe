package fault

import (
	"context"
	"fmt"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/model"
)

// ReuseAddress has a deleted pod's node give that pod's address to its next one, as it would anyway sooner or later.
// Only that pod's address can prove it, so that is the scenario's to check.
func ReuseAddress(of model.Pod) Fault { return reuseAddress{of} }

type reuseAddress struct{ pod model.Pod }

func (r reuseAddress) String() string { return "handing out the address of " + r.pod.Name + " again" }

func (r reuseAddress) Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(r.pod.Node)
	if err != nil {
		return time.Time{}, err
	}
	// The host-local plugin keeps a file for each address in use, and hands out the first free one after the last.
	last, err := node.Shell(ctx, `shopt -s nullglob; echo /var/lib/cni/networks/*/last_reserved_ip.0`)
	if err != nil {
		return time.Time{}, err
	} else if last == "" {
		return time.Time{}, fmt.Errorf("%w: its pods' addresses do not come from host-local", ErrUnsupported)
	}
	err = cluster.Await(ctx, "the address to be free", func(ctx context.Context) error {
		_, err := node.Shell(ctx, `[ ! -e "${1%/*}/$2" ]; printf %s "$3" > "$1"`, last, r.pod.Address.String(), r.pod.Address.Prev().String())
		return err
	})
	return history.Now(), err
}

func (reuseAddress) Heal(context.Context, *cluster.Cluster) (time.Time, error) {
	return history.Now(), nil
}
