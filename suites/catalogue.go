package suites

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/onsi/ginkgo/v2"

	"github.com/netdrill/netdrill/framework/harness"
	"github.com/netdrill/netdrill/framework/profile"
	"github.com/netdrill/netdrill/internal/run"
	"github.com/netdrill/netdrill/internal/run/session"
)

const suiteName = "netdrill"

// catalogue lists the registered scenarios, sorted by id, without running any.
var catalogue = sync.OnceValues(func() ([]run.Scenario, error) {
	var scenarios []run.Scenario
	for _, spec := range ginkgo.PreviewSpecs(suiteName).SpecReports {
		id, summary, err := session.ParseTitle(spec.LeafNodeText)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(scenarios, func(s run.Scenario) bool { return s.ID == id }) {
			return nil, fmt.Errorf("two scenarios have the id %s", id)
		}
		scenario := run.Scenario{
			ID:             id,
			Summary:        summary,
			Disruptive:     spec.IsSerial,
			Headline:       labelled(spec, harness.Headline),
			SharesNodeLoss: spec.IsSerial && labelled(spec, harness.SharesNodeLoss),
			Background:     !spec.IsSerial && labelled(spec, harness.Background),
			EveryNode:      labelled(spec, harness.EveryNode),
			Heavy:          !spec.IsSerial && labelled(spec, harness.Heavy),
		}
		for _, label := range spec.Labels() {
			if capability, needed := strings.CutPrefix(label, "needs:"); needed {
				scenario.Needs = append(scenario.Needs, profile.Capability(capability))
			}
			if capability, wanted := strings.CutPrefix(label, "wants:"); wanted {
				scenario.Wants = append(scenario.Wants, profile.Capability(capability))
			}
		}
		scenarios = append(scenarios, scenario)
	}
	slices.SortFunc(scenarios, func(a, b run.Scenario) int { return cmp.Compare(a.ID, b.ID) })
	return scenarios, nil
})

func labelled(spec ginkgo.SpecReport, label ginkgo.Labels) bool {
	return slices.Contains(spec.Labels(), label[0])
}
