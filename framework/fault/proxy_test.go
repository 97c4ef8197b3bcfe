package fault

import (
	"testing"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
)

// Fragments of the commands that look at a proxy.
const (
	findProxy   = "pgrep"
	readMetrics = "/metrics"
	readStatus  = "ctxt_switches"
	checkExited = "it is running"
)

var (
	synced  = prints(cluster.LastSync + " 10")
	stopped = prints("State: T (stopped)\nvoluntary_ctxt_switches: 7")
	running = prints("State: S (sleeping)\nvoluntary_ctxt_switches: 8")
)

func withoutKubeProxy(c testCluster) { c.Profile.ProxyMode = profile.NoKubeProxy }

func TestFreezeProxy(t *testing.T) {
	working := func(c testCluster) {
		c.on(checkExited, succeeds)
		c.on(findProxy, prints("42"))
		c.on("kill -", succeeds)
		c.on(readStatus, stopped, stopped, running)
		c.on(readMetrics, synced)
	}
	oneThreadRuns := prints(stopped.output + "\n" + running.output)
	stoppedAgain := prints("State: T (stopped)\nvoluntary_ctxt_switches: 9")
	testProofs(t, FreezeProxy, working,
		proofCase{name: "there is no proxy", beforeInject: replying(findProxy, fails), injectErr: "find kube-proxy", mustNotRun: "kill -"},
		proofCase{
			name:         "a thread does not stop",
			beforeInject: replying(readStatus, oneThreadRuns),
			injectErr:    "it is running",
			mustRun:      "kill -CONT",
		},
		proofCase{name: "it ran meanwhile", beforeHeal: replying(readStatus, stoppedAgain, running), healErr: "the proxy ran", mustRun: "kill -CONT"},
		proofCase{name: "it was killed", beforeHeal: replying(readStatus, fails), healErr: "the frozen proxy is gone"},
		proofCase{name: "it stays stopped", beforeHeal: replying(readStatus, stopped), healErr: "still stopped"},
	)
	unreadable := func(c testCluster) {
		c.on(readStatus, fails)
		c.on(checkExited, fails)
	}
	testProofs(t, FreezeProxyUntilKilled, working,
		proofCase{name: "it cannot be read, and is still there", beforeHeal: unreadable, healErr: "nor proven gone"},
		proofCase{name: "it was replaced", beforeHeal: replying(readStatus, fails), mustRun: readMetrics},
		proofCase{
			name:         "its replacement writes no rules",
			beforeInject: replying(readMetrics, prints(cluster.LastSync+" 0")),
			beforeHeal:   replying(readStatus, fails),
			healErr:      "it has not synced",
		},
	)
}

func proxyRestarts(c testCluster) {
	c.on(findProxy, prints("42"))
	c.on(checkExited, fails, succeeds)
	c.on(readMetrics, fails, synced)
}

func TestRestartProxy(t *testing.T) {
	testProofs(t, RestartProxy, proxyRestarts,
		proofCase{name: "the old proxy stays", beforeInject: replying(checkExited, fails), injectErr: "waiting for the proxy to exit"},
		proofCase{name: "the new proxy writes no rules", beforeHeal: replying(readMetrics, prints(cluster.LastSync+" 0")), healErr: "it has not synced"},
	)
}

func TestFlushRules(t *testing.T) {
	const flush = "-F KUBE-SERVICES"
	working := func(c testCluster) {
		proxyRestarts(c)
		c.on(flush, succeeds)
	}
	testProofs(t, FlushRules, working,
		proofCase{name: "nothing is flushed", beforeInject: replying(flush, fails), injectErr: "exit status 1", mustRun: checkExited},
		proofCase{name: "the proxy is not replaced", beforeHeal: replying(checkExited, fails), healErr: "waiting for the proxy to exit"},
		proofCase{name: "no rules come back", beforeHeal: replying(readMetrics, prints(cluster.LastSync+" 0")), healErr: "it has not synced"},
	)
}

func TestBlockRuleWrites(t *testing.T) {
	const (
		findProgram = "ls /proc/"
		takeAway    = `mv "$1" `
		putBack     = `mv "$1.away" `
	)
	counter := ruleWriters[profile.IPTables].failures
	working := func(c testCluster) {
		c.on(findProxy, prints("42"))
		c.on(findProgram, prints("/proc/42/root/usr/sbin/iptables-restore"))
		c.on(takeAway, succeeds)
		c.on(putBack, succeeds)
		c.on(readMetrics, prints(counter+" 1"), prints(counter+" 2"))
	}
	testProofs(t, BlockRuleWrites, working,
		proofCase{name: "no program writes rules", beforeInject: withoutKubeProxy, injectErr: ErrUnsupported.Error(), mustNotRun: "mv "},
		proofCase{name: "the program is not found", beforeInject: replying(findProgram, fails), injectErr: "find the proxy's", mustNotRun: "mv "},
		proofCase{name: "no write failed", beforeHeal: replying(readMetrics, prints(counter+" 1")), healErr: "no write", mustRun: putBack},
		proofCase{name: "the metrics cannot be read", beforeHeal: replying(readMetrics, fails), healErr: "exit status 1", mustRun: putBack},
		proofCase{name: "the program is not put back", beforeHeal: replying(putBack, fails), healErr: "exit status 1"},
	)
}
