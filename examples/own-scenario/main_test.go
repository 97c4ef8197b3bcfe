package main

import (
	"os/exec"
	"testing"

	"github.com/onsi/gomega"
)

func TestTheProgramOffersItsOwnScenarioBesideTheBuiltInOnes(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "run", "-buildvcs=false", ".", "list").Output()
	gomega.NewWithT(t).Expect(string(listing), err).To(gomega.And(gomega.ContainSubstring("shop/blue-green"), gomega.ContainSubstring("wedge/frozen")))
}
