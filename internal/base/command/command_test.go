package command_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/base/command"
)

func TestAShellReadsAQuotedWordBackUnchanged(t *testing.T) {
	for _, word := range []string{"plain", "", "^udp/(a|b)$", "it's", "a b", "a$(echo b)c", "a;b", "*", "~"} {
		echoed, err := command.New("sh", "-c", "printf '<%s>' "+command.Quote(word)).Output(t.Context())
		NewWithT(t).Expect(echoed, err).To(Equal("<" + word + ">"))
	}
}

func TestAFailureCarriesWhatTheProgramSaid(t *testing.T) {
	err := command.New("sh", "-c", `echo "no $0 left" >&2; exit 3`, "space").Run(t.Context())
	NewWithT(t).Expect(err).To(MatchError(HaveSuffix("exit status 3: no space left")))
}
