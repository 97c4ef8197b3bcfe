//go:build engine

package baddays

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/base/cache"
	"github.com/netdrill/netdrill/internal/report"
)

// moments are where a signal may find a run. Each starts one, and returns when it is there.
var moments = map[string]func(machine) run{
	"Build": func(m machine) run {
		m.t.Setenv(cache.DirVariable, m.t.TempDir())
		m.t.Setenv("GOCACHE", m.t.TempDir())
		r := startRun(m.t, m.t.TempDir(), quick).await("build the agent for")
		NewWithT(m.t).Eventually(m.inventory, endLimit).Should(ContainElement(ContainSubstring("/compile ")))
		return r
	},
	"Boot": func(m machine) run {
		r := startRun(m.t, m.t.TempDir(), quick).await("boot the nodes ...")
		NewWithT(m.t).Eventually(m.inventory, endLimit, time.Second).Should(ContainElement(ContainSubstring("kubeadm init")))
		return r
	},
	"Fault": func(m machine) run { return startRun(m.t, m.t.TempDir(), holdsFault).await(faultHeld) },
}

func TestCtrlC(t *testing.T) {
	for name, reach := range moments {
		t.Run(name, func(t *testing.T) {
			m := prepare(t)
			r := reach(m)
			r.pressCtrlC()
			r.ends(report.ExitCouldNotRun, "interrupt")
			r.leftNoPass()
			m.isAsItWas()
		})
	}
}

func TestKillThenClean(t *testing.T) {
	for name, reach := range moments {
		t.Run(name, func(t *testing.T) {
			m := prepare(t)
			r := reach(m)
			<-r.Kill().Exited
			r.leftNoPass()
			m.hasItsSettings()
			clean(t)
			m.isAsItWas()
		})
	}
}

func TestKillThenARunOfAnotherProfile(t *testing.T) {
	m := prepare(t)
	<-moments["Fault"](m).Kill().Exited
	t.Log("it has left", m.newNode("worker"))
	startRun(t, t.TempDir(), quick, "--profile=flannel-nftables").await("which a killed run had left").passes()
	m.isAsItWas()
}
