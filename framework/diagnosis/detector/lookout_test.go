package detector_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/diagnosis/detector"
)

func TestALookoutNeedsANodeThatWasBootedHere(t *testing.T) {
	var node cluster.Node
	node.Name = "theirs"
	_, err := detector.Post(t.Context(), node)
	NewWithT(t).Expect(err).To(MatchError("netdrill has no shell on theirs, which it did not boot"))
}
