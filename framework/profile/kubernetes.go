package profile

import (
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/util/version"
)

// KubernetesPrograms returns the names of the programs that a node image needs.
func KubernetesPrograms() []string {
	return []string{"kubelet", "kubeadm", "kubectl", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"}
}

// ProgramsFolder finds the programs in kubernetesBinaries, as a package, a release archive or Kubernetes' own build lays
// them out.
func ProgramsFolder(binaries string) string {
	for _, below := range []string{"bin", "usr/bin", "_output/bin", "server/bin", "kubernetes/server/bin"} {
		if _, err := os.Stat(filepath.Join(binaries, below, "kubeadm")); err == nil {
			return filepath.Join(binaries, below)
		}
	}
	return binaries
}

// OwnKubernetes reports whether the profile brings its own build of Kubernetes.
func (p Profile) OwnKubernetes() bool { return p.NodeImage != "" || p.KubernetesBinaries != "" }

// Before reports whether the profile's Kubernetes is known to be older than a version.
func (p Profile) Before(bound string) bool {
	own, err := version.ParseGeneric(p.Kubernetes)
	return err == nil && own.LessThan(version.MustParseGeneric(bound))
}

// takeKubernetes has a file that brings its own Kubernetes replace the one that it inherited, version and all.
func (p *Profile) takeKubernetes(own Profile, dir string) {
	if own.OwnKubernetes() {
		p.Kubernetes = own.Kubernetes
		p.NodeImage = own.NodeImage
		p.KubernetesBinaries = resolve(dir, own.KubernetesBinaries)
	}
}

func (p Profile) validateKubernetes() error {
	switch {
	case p.NodeImage != "" && p.KubernetesBinaries != "":
		return at("nodeImage", "kubernetesBinaries").errorf("a node image has its own Kubernetes, so give nodeImage or kubernetesBinaries, not both")
	case p.NodeImage != "":
		return validateImageName("nodeImage", p.NodeImage)
	default:
		return exists("kubernetesBinaries", p.KubernetesBinaries)
	}
}
