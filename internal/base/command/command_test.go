package command_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/base/command"
)

func TestAFailureCarriesWhatTheProgramSaid(t *testing.T) {
	err := command.New("sh", "-c", `echo "no $0 left" >&2; exit 3`, "space").Run(t.Context())
	NewWithT(t).Expect(err).To(MatchError(HaveSuffix("exit status 3: no space left")))
}
