package cni_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/netdrill/netdrill/framework/profile"
)

func TestUTF16IsReadWholeAndFilledIn(t *testing.T) {
	g := NewWithT(t)
	text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().
		String(object("ConfigMap", "first") + "---\n" + object("DaemonSet", "${NETDRILL_API_HOST}"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(names(manifestOf(t, text))).To(Equal([]string{"first", "192.0.2.1"}))

	chart := folderOf(t, map[string]string{"Chart.yaml": "apiVersion: v2\nname: mine\nversion: 1.0.0\n", "crds/all.yaml": text})
	g.Expect(names(profile.CNI{Chart: chart})).To(Equal([]string{"first", "192.0.2.1"}))
}

func TestAManifestMayHaveMegabytesOfDefinitions(t *testing.T) {
	g := NewWithT(t)
	definition := object("CustomResourceDefinition", "pools") + "spec:\n" +
		strings.Repeat("- description: "+strings.Repeat("what it is for ", 8)+"\n  type: string\n", 1000) + "---\n"
	g.Expect(names(manifestOf(t, strings.Repeat(definition, 32)))).To(HaveLen(32), "5 MB")
	g.Expect(names(manifestOf(t, strings.Repeat(definition, 128)))).Error().To(MatchError(HaveSuffix("may not be larger than 16 MiB")))
}
