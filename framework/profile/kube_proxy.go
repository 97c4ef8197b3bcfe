package profile

// KubeProxySource says where the user's own kube-proxy comes from. It is zero for the one that kubeadm installs.
type KubeProxySource struct {
	// Image replaces its image. It is a name, or an archive whose path is absolute once it is loaded.
	Image string `json:"image,omitempty" yaml:"image"`
	// DaemonSet, written namespace/name, says that the CNI's chart or manifests deploy it, and kubeadm does not.
	DaemonSet string `json:"daemonSet,omitempty" yaml:"daemonSet"`
}

// KubeadmDeploysKubeProxy reports whether the cluster has the DaemonSet that kubeadm makes.
func (p Profile) KubeadmDeploysKubeProxy() bool {
	return p.HasKubeProxy() && p.KubeProxy.DaemonSet == ""
}

// OwnKubeProxy reports whether the cluster's kube-proxy may be another build than its Kubernetes.
func (p Profile) OwnKubeProxy() bool { return p.KubeProxy != KubeProxySource{} }

func (p Profile) validateKubeProxy() error {
	own := p.KubeProxy
	switch {
	case p.OwnKubeProxy() && !p.HasKubeProxy():
		return at("kubeProxy", "proxyMode").errorf("with kubeProxy, the profile's proxyMode must be the mode in which that runs, and not none")
	case own.DaemonSet != "" && !validDaemonSet.MatchString(own.DaemonSet):
		return at("kubeProxy.daemonSet").errorf("kubeProxy.daemonSet %q must be written namespace/name", own.DaemonSet)
	case own.Image != "":
		return validateImage("kubeProxy.image", own.Image)
	default:
		return nil
	}
}
