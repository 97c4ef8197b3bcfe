package during

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/netdrill/netdrill/framework/cluster"
	"github.com/netdrill/netdrill/framework/profile"
)

func TestTheCommandGetsTheContextThatIsWatched(t *testing.T) {
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "kubeconfig")
	contexts := map[string]*clientcmdapi.Context{"production": {Cluster: "production"}, "staging": {Cluster: "staging"}}
	g.Expect(clientcmd.WriteToFile(clientcmdapi.Config{CurrentContext: "production", Contexts: contexts}, file)).To(Succeed())
	for context := range contexts {
		value, remove, err := kubeconfigFor(&cluster.Cluster{Kubeconfig: file, Context: context})
		g.Expect(err).NotTo(HaveOccurred())
		merged, err := (&clientcmd.ClientConfigLoadingRules{Precedence: filepath.SplitList(value)}).Load()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(merged.Contexts[merged.CurrentContext].Cluster).To(Equal(context))
		remove()
		g.Expect(file).To(BeARegularFile())
	}
}

func TestAFailingCommandIsRemembered(t *testing.T) {
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "kubeconfig")
	g.Expect(clientcmd.WriteToFile(clientcmdapi.Config{}, file)).To(Succeed())
	var output strings.Builder
	o := Options{Command: []string{"sh", "-c", `printf %s "$KUBECONFIG"; exit 3`}, Stdout: &output, For: time.Hour}
	g.Expect(o.make(t.Context(), &cluster.Cluster{Kubeconfig: file})).To(MatchError("the command failed: exit status 3"))
	g.Expect(o.Failure).To(HaveOccurred())
	g.Expect(output.String()).To(Equal(file))
}

func TestMistakesAreFoundBeforeTheBoot(t *testing.T) {
	for says, o := range map[string]Options{
		"give a command": {},
		"--for":          {For: -time.Second},
		"--budget":       {For: time.Second, Tolerance: Tolerance{Budget: -time.Second}},
		"not found":      {Command: []string{"no-such-program"}},
	} {
		_, err := o.Scenarios(profile.Profile{})
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(says)))
	}
}
