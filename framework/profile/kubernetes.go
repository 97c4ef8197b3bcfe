package profile

import "k8s.io/apimachinery/pkg/util/version"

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
