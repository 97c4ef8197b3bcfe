package fault

import "testing"

// Fragments of the commands that filter packets.
const (
	listPorts   = "ss --no-header"
	addTable    = "nft --file"
	listTable   = "nft list table"
	deleteTable = "nft delete table"
)

func filterWorks(c testCluster) {
	c.on(listPorts, prints("40000,40002"))
	c.on(addTable, succeeds)
	c.on(listTable, prints("counter packets 0 bytes 0 drop\ncounter packets 10 bytes 600 drop"))
	c.on(deleteTable, succeeds)
}

func TestFilters(t *testing.T) {
	refuseRules := func(c testCluster) {
		c.on(addTable, fails)
		c.on(listTable, fails)
	}
	for _, newFault := range []func(string) Fault{CutProxyFromAPI, SilenceKubelet, BreakPodNetwork, BreakLocalPath} {
		t.Run(newFault(worker).String(), func(t *testing.T) {
			testProofs(t, newFault, filterWorks,
				proofCase{name: "the rules are refused", beforeInject: refuseRules, injectErr: "exit status 1", healErr: "exit status 1", mustNotRun: deleteTable},
				proofCase{
					name:       "nothing was dropped",
					beforeHeal: replying(listTable, prints("counter packets 0 bytes 0 drop")),
					healErr:    "dropped no packet",
					mustRun:    deleteTable,
				},
				proofCase{name: "the rules went meanwhile", beforeHeal: replying(listTable, fails), healErr: "exit status 1"},
				proofCase{name: "the rules stay", beforeHeal: replying(deleteTable, fails), healErr: "exit status 1"},
			)
		})
	}
}

func TestSilencingNeedsAConnection(t *testing.T) {
	testProofs(t, CutProxyFromAPI, filterWorks,
		proofCase{name: "it has two", mustRun: "tcp sport { 40000,40002 }"},
		proofCase{name: "it has none", beforeInject: replying(listPorts, prints("")), injectErr: "has no connection", mustNotRun: "nft "},
	)
}

func TestPartitionNode(t *testing.T) {
	const tryKubelet = "/dev/tcp/"
	open := prints("open")
	silent := prints("silent")
	working := func(c testCluster) {
		filterWorks(c)
		c.on(tryKubelet, silent, silent, open)
	}
	testProofs(t, PartitionNode, working,
		proofCase{name: "the node still answers", beforeInject: replying(tryKubelet, open), injectErr: "is open", healErr: "is open", mustRun: deleteTable},
		proofCase{name: "the outside host cannot try", beforeInject: replying(tryKubelet, fails, silent, open), injectErr: "exit status 1", mustRun: deleteTable},
		proofCase{name: "the node answered before it was healed", beforeHeal: replying(tryKubelet, open), healErr: "is open", mustRun: deleteTable},
		proofCase{name: "the node stays silent", beforeHeal: replying(tryKubelet, silent), healErr: "is silent"},
	)
}
