package profile

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// The kinds of document in kubeadm's configuration.
const (
	clusterConfiguration   = "ClusterConfiguration"
	initConfiguration      = "InitConfiguration"
	joinConfiguration      = "JoinConfiguration"
	kubeletConfiguration   = "KubeletConfiguration"
	kubeProxyConfiguration = "KubeProxyConfiguration"
)

var kubeadmKinds = []string{clusterConfiguration, initConfiguration, joinConfiguration, kubeletConfiguration, kubeProxyConfiguration}

// managedSetting is one of kubeadm's on which the deadlines, the model or the boot depend. A kind config's patch does not
// set it directly: the profile takes the value, or else it is left out.
type managedSetting struct {
	kind, path string
	take       takeFunc
	// why is the reason to leave out a setting that has no take.
	why string
	// harmless, if it is set, tells the values that may stay in the patch.
	harmless func(value string) bool
}

// takeFunc gives the profile a value from the patch at a path.
type takeFunc func(k *kindConfig, path, value string) error

func managedSettings() []managedSetting { return slices.Concat(takenSettings(), fixedSettings()) }

func takenSettings() []managedSetting {
	toleration := timing("toleration", parseSeconds, func(t *Timings) *time.Duration { return &t.Toleration })
	taintInterval := timing("taintInterval", parseRate, func(t *Timings) *time.Duration { return &t.TaintInterval })
	period := timing("nodeMonitorPeriod", time.ParseDuration, func(t *Timings) *time.Duration { return &t.NodeMonitorPeriod })
	grace := timing("nodeMonitorGrace", time.ParseDuration, func(t *Timings) *time.Duration { return &t.NodeMonitorGrace })
	lease := timing("nodeLease", parseSeconds, func(t *Timings) *time.Duration { return &t.NodeLease })
	status := timing("nodeStatusUpdate", time.ParseDuration, func(t *Timings) *time.Duration { return &t.NodeStatusUpdate })
	minSync := timing("minSyncPeriod", time.ParseDuration, func(t *Timings) *time.Duration { return &t.MinSyncPeriod })
	sync := timing("syncPeriod", time.ParseDuration, func(t *Timings) *time.Duration { return &t.SyncPeriod })

	settings := []managedSetting{
		{kind: clusterConfiguration, path: "networking.podSubnet", take: (*kindConfig).takePodSubnets},
		{kind: clusterConfiguration, path: "networking.serviceSubnet", take: (*kindConfig).takeServiceSubnets},
		{kind: clusterConfiguration, path: "apiServer.extraArgs.default-not-ready-toleration-seconds", take: toleration},
		{kind: clusterConfiguration, path: "apiServer.extraArgs.default-unreachable-toleration-seconds", take: toleration},
		{kind: clusterConfiguration, path: "controllerManager.extraArgs.node-eviction-rate", take: taintInterval},
		{kind: clusterConfiguration, path: "controllerManager.extraArgs.node-monitor-period", take: period},
		{kind: clusterConfiguration, path: "controllerManager.extraArgs.node-monitor-grace-period", take: grace},
		{kind: kubeletConfiguration, path: "nodeLeaseDurationSeconds", take: lease},
		{kind: kubeletConfiguration, path: "nodeStatusUpdateFrequency", take: status},
		{kind: kubeProxyConfiguration, path: "mode", take: takeMode},
		{kind: initConfiguration, path: "skipPhases", take: takeSkippedPhases},
	}
	for _, mode := range []string{IPTables, NFTables, IPVS} {
		settings = append(settings,
			managedSetting{kind: kubeProxyConfiguration, path: mode + ".minSyncPeriod", take: inMode(mode, minSync)},
			managedSetting{kind: kubeProxyConfiguration, path: mode + ".syncPeriod", take: inMode(mode, sync)})
	}
	return settings
}

func fixedSettings() []managedSetting {
	const (
		images     = "the nodes reach no registry, and have only their own release's images"
		domain     = "the scenarios look up names in cluster.local"
		names      = "profiles, scripts and reports call nodes control-plane, worker, worker2 and so on"
		heartbeat  = "timings.nodeStatusUpdate sets it for every node, and the deadlines follow that"
		masquerade = "the model expects a backend to see the address of a pod that calls its cluster IP"
	)
	fixed := func(kind, path, why string, harmless ...string) managedSetting {
		return managedSetting{kind: kind, path: path, why: why, harmless: func(value string) bool { return slices.Contains(harmless, value) }}
	}
	return []managedSetting{
		fixed(clusterConfiguration, "controlPlaneEndpoint", "the nodes reach the API at an address inside the seal"),
		fixed(clusterConfiguration, "kubernetesVersion", images),
		fixed(clusterConfiguration, "imageRepository", images, "registry.k8s.io"),
		fixed(clusterConfiguration, "networking.dnsDomain", domain, "cluster.local"),
		fixed(clusterConfiguration, "apiServer.extraArgs.service-node-port-range", "scripts choose node ports from 30000 on", "30000-32767"),
		fixed(clusterConfiguration, "controllerManager.extraArgs.endpointslice-updates-batch-period", "the deadlines allow for no batching", "0", "0s"),
		fixed(kubeletConfiguration, "clusterDomain", domain, "cluster.local"),
		fixed(initConfiguration, "nodeRegistration.name", names),
		fixed(joinConfiguration, "nodeRegistration.name", names),
		fixed(joinConfiguration, "nodeRegistration.taints", "every worker must take backends", "[]"),
		fixed(initConfiguration, "nodeRegistration.kubeletExtraArgs.node-status-update-frequency", heartbeat),
		fixed(joinConfiguration, "nodeRegistration.kubeletExtraArgs.node-status-update-frequency", heartbeat),
		fixed(kubeProxyConfiguration, "conntrack.maxPerCore", "the size of the conntrack table is the host's setting", "0"),
		fixed(kubeProxyConfiguration, "iptables.masqueradeAll", masquerade, "false"),
		fixed(kubeProxyConfiguration, "nftables.masqueradeAll", masquerade, "false"),
		fixed(kubeProxyConfiguration, "metricsBindAddress", "netdrill reads the metrics at 127.0.0.1:10249",
			"", "0.0.0.0", "0.0.0.0:10249", "127.0.0.1", "127.0.0.1:10249"),
		fixed(kubeProxyConfiguration, "healthzBindAddress", "balancers check each node's port 10256", "", "0.0.0.0", "0.0.0.0:10256"),
	}
}

// timing takes one of the profile's timings. Zero asks a component for its default, so it leaves the profile's value.
func timing(name string, parse func(string) (time.Duration, error), field func(*Timings) *time.Duration) takeFunc {
	return func(k *kindConfig, path, value string) error {
		duration, err := parse(value)
		if err != nil {
			return k.errorf(path, "%q cannot be the value of timings.%s", value, name)
		}
		if duration == 0 {
			k.override(path, "timings.%s is the profile's and not zero, as the deadlines follow from it", name)
			return nil
		}
		*field(&k.into.Timings) = duration
		k.took(path, "timings."+name, func(p Profile) any { return *field(&p.Timings) })
		return nil
	}
}

func parseSeconds(text string) (time.Duration, error) { return time.ParseDuration(text + "s") }

// parseRate returns the time between events that come so many times a second.
func parseRate(text string) (time.Duration, error) {
	rate, err := strconv.ParseFloat(text, 64)
	if err != nil || rate == 0 {
		return 0, err
	}
	return time.Duration(float64(time.Second) / rate), nil
}

// inMode puts off taking a value until the mode is known to be the one that runs.
func inMode(mode string, take takeFunc) takeFunc {
	return func(k *kindConfig, path, value string) error {
		k.periods[mode] = append(k.periods[mode], func() error { return take(k, path, value) })
		return nil
	}
}

// takeMode does not bring back a kube-proxy that the config has turned off, as a patch to one does not in kind.
func takeMode(k *kindConfig, path, mode string) error {
	turnedOff := slices.ContainsFunc(k.into.requests, func(r request) bool { return r.key == "proxyMode" && r.value == NoKubeProxy })
	if mode != "" && !turnedOff {
		k.takeProxyMode(path, mode)
	}
	return nil
}

func takeSkippedPhases(k *kindConfig, path, phases string) error {
	if strings.Contains(phases, "addon/kube-proxy") {
		k.takeProxyMode(path, NoKubeProxy)
	}
	k.override(path, "skipPhases can leave out only kube-proxy: the scenarios need the rest of what kubeadm installs")
	return nil
}
