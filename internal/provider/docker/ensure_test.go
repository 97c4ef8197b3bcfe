package docker

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/netdrill/netdrill/internal/base/debian"
)

func TestOnlyAnEngineOfOurOwnIsEverStarted(t *testing.T) {
	root := debian.Host{Distribution: "debian", Root: true}
	user, forbidding := debian.Host{Distribution: "ubuntu"}, debian.Host{Distribution: "debian", Root: true, NoInstall: true}
	for name, test := range map[string]struct {
		situation situation
		advice    string
	}{
		"none, as root":          {situation{host: root}, ErrAbsent.Error()},
		"ours, stopped":          {situation{host: root, installed: true, ours: true}, ErrAbsent.Error()},
		"the user's, stopped":    {situation{host: root, installed: true}, "sudo systemctl start docker"},
		"chosen, and silent":     {situation{host: root, ours: true, chosen: "DOCKER_HOST=x"}, "DOCKER_HOST=x does not answer"},
		"none, as a user":        {situation{host: user}, "apt-get install docker.io"},
		"none, and not allowed":  {situation{host: forbidding}, "apt-get install docker.io"},
		"none, on another Linux": {situation{host: debian.Host{Distribution: "fedora", Root: true}}, "install Docker"},
	} {
		g, err := NewWithT(t), test.situation.advise(errors.New("silence"))
		g.Expect(err).To(MatchError(ContainSubstring(test.advice)), name)
		g.Expect(errors.Is(err, ErrAbsent)).To(Equal(test.advice == ErrAbsent.Error()), name)
	}
}
