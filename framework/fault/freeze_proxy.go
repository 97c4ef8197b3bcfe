package fault

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/history"
	"github.com/netdrill/netdrill/framework/profile"
)

func init() {
	declare(Declaration{
		Name:     "freeze-proxy",
		Needs:    profile.ProxyProcess,
		Reach:    ItsProxy,
		Recovery: programmingDeadline,
		OnNode:   FreezeProxy,
	})
}

// FreezeProxy stops a node's service proxy where it stands. Its process, its sockets and its rules all remain.
func FreezeProxy(node string) Fault { return &freezeProxy{node: node} }

// FreezeProxyUntilKilled is FreezeProxy for a proxy that the cluster should replace by itself.
func FreezeProxyUntilKilled(node string) Fault { return &freezeProxy{node: node, mayBeKilled: true} }

type freezeProxy struct {
	node        string
	mayBeKilled bool
	pid         string
	frozen      processState
}

func (f *freezeProxy) String() string { return "freezing the proxy on " + f.node }

func (f *freezeProxy) Extent() history.Extent {
	return history.Extent{Node: f.node, Breaks: history.ProxyRules}
}

func (f *freezeProxy) Inject(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(f.node)
	if err != nil {
		return time.Time{}, err
	}
	f.pid, err = node.ProxyPID(ctx)
	if err != nil {
		return time.Time{}, err
	}
	at, err := timed(ctx, c, node, `kill -STOP "$1"`, f.pid)
	if err != nil {
		return time.Time{}, err
	}
	return at, cluster.Await(ctx, "the proxy to stop", func(ctx context.Context) error {
		state, err := inspectProcess(ctx, node, f.pid)
		f.frozen = state
		if err == nil && !state.stopped {
			return errors.New("it is running")
		}
		return err
	})
}

func (f *freezeProxy) Heal(ctx context.Context, c *cluster.Cluster) (time.Time, error) {
	node, err := c.Node(f.node)
	if err != nil || f.pid == "" {
		return time.Time{}, err
	}
	before, err := inspectProcess(ctx, node, f.pid)
	if err != nil && f.mayBeKilled {
		if err := expectExited(ctx, node, f.pid); err != nil {
			return time.Time{}, fmt.Errorf("the frozen proxy can be neither read nor proven gone: %w", err)
		}
		return history.Now(), awaitProxy(ctx, c, node)
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("the frozen proxy is gone: %w", err)
	}
	at, err := timed(ctx, c, node, `kill -CONT "$1"`, f.pid)
	if err != nil {
		return time.Time{}, err
	}
	if before != f.frozen {
		return at, errors.New("the proxy ran while it should have been frozen")
	}
	after, err := inspectProcess(ctx, node, f.pid)
	if err == nil && after.stopped {
		err = errors.New("the proxy is still stopped")
	}
	return at, err
}

// processState stays the same for as long as a process stays stopped.
type processState struct {
	stopped bool
	// switches counts how often each thread has been scheduled.
	switches string
}

func inspectProcess(ctx context.Context, node cluster.Node, pid string) (processState, error) {
	status, err := node.Shell(ctx, `grep --no-filename -E '^State|ctxt_switches' /proc/"$1"/task/*/status`, pid)
	return processState{
		stopped:  err == nil && strings.Count(status, "State:") == strings.Count(status, "T (stopped)"),
		switches: status,
	}, err
}
