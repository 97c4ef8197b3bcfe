package cluster_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/framework/cluster"
)

func TestAHopelessErrorEndsAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		refusal := errors.New("refused")
		answers := []error{errors.New("not yet"), cluster.Hopeless(refusal), nil}
		err := cluster.Await(t.Context(), "a pod", func(context.Context) error {
			answer := answers[0]
			answers = answers[1:]
			return answer
		})
		NewWithT(t).Expect(err).To(BeIdenticalTo(refusal))
	})
}
