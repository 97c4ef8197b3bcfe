package cni_test

import (
	"testing"

	. "github.com/onsi/gomega"
)

func FuzzAManifestIsRefusedOrHasOnlyNamedObjects(f *testing.F) {
	f.Add(object("ConfigMap", "one") + "---\n" + object("DaemonSet", "${NETDRILL_POD_SUBNET}"))
	f.Add("apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n")
	f.Add(`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "a"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if found, err := names(manifestOf(t, text)); err == nil {
			NewWithT(t).Expect(found).NotTo(ContainElement(""))
		}
	})
}
